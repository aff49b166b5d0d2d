/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The stores that make a value or a record, for the kernel and for programs.
 * Programs inline this, so it changes only with STM_TRACE_RECORD_VERSION.
 *
 * Payloads go out in the writer's own word size. A 32-bit STM splits an 8-byte
 * store into two packets, low word first, which leaves the same bytes on the
 * reader's stack. Only raw values and marked stores depend on the STM's width.
 */
#ifndef STM_TRACE_ENCODE_H
#define STM_TRACE_ENCODE_H

#ifdef __KERNEL__
#include <linux/io.h>
#endif

#include <stm_trace/record.h>

#define STM_TRACE_INLINE static inline __attribute__((__always_inline__, __unused__))

#ifdef __KERNEL__
typedef void __iomem *stm_trace_address;
#else
/* Volatile, so that it is read after the state byte that vouches for it. */
typedef void *volatile stm_trace_address;
#endif

/* Where a channel's stores go. */
struct stm_trace_port {
	stm_trace_address data;
	stm_trace_address mark;
	stm_trace_address value;
	stm_trace_address value_nots;
};

/* Tests define their own, to see the stores. */
#ifndef STM_TRACE_STORE
#ifdef __KERNEL__
#define STM_TRACE_STORE(bits, address, value) STM_TRACE_STORE_##bits(value, address)
#define STM_TRACE_STORE_8 __raw_writeb
#define STM_TRACE_STORE_16 __raw_writew
#define STM_TRACE_STORE_32 __raw_writel
#define STM_TRACE_STORE_64 __raw_writeq
#else
#define STM_TRACE_STORE(bits, address, value) (*(volatile __u##bits *)(address) = (value))
#endif
#endif

#ifdef __KERNEL__
#define STM_TRACE_TARGET void __iomem *
#else
#define STM_TRACE_TARGET void *
#endif

/* One store of 1, 2, 4 or, on a 64-bit CPU, 8 bytes. */
STM_TRACE_INLINE void stm_trace_put(STM_TRACE_TARGET to, __u64 value, unsigned int size)
{
	if (size == 1)
		STM_TRACE_STORE(8, to, (__u8)(value & 0xff));
	else if (size == 2)
		STM_TRACE_STORE(16, to, (__u16)(value & 0xffff));
#if __SIZEOF_LONG__ == 8
	else if (size == 8)
		STM_TRACE_STORE(64, to, value);
#endif
	else
		STM_TRACE_STORE(32, to, (__u32)(value & 0xffffffff));
}

STM_TRACE_INLINE unsigned long stm_trace_load(const void *from, unsigned int size)
{
	unsigned long word = 0;
	__u32 half;

	/* GCC would clear a register and then insert into it. */
	if (size == 4) {
		__builtin_memcpy(&half, from, 4);
		return half;
	}
	__builtin_memcpy(&word, from, size);
	return word;
}

/* Loads first, so that they pair. */
STM_TRACE_INLINE const char *stm_trace_put_four(STM_TRACE_TARGET to, const char *at)
{
	const unsigned int word = sizeof(long);
	unsigned long first = stm_trace_load(at, word);
	unsigned long second = stm_trace_load(at + word, word);
	unsigned long third = stm_trace_load(at + 2 * word, word);
	unsigned long fourth = stm_trace_load(at + 3 * word, word);

	stm_trace_put(to, first, word);
	stm_trace_put(to, second, word);
	stm_trace_put(to, third, word);
	stm_trace_put(to, fourth, word);
	return at + 4 * word;
}

/* Any bytes at any alignment, padded with zeros to 32 bits. Reads nothing past them. */
STM_TRACE_INLINE void stm_trace_put_bytes(STM_TRACE_TARGET to, const void *data,
					  unsigned long length)
{
	const unsigned int word = sizeof(long);
	const char *at = (const char *)data, *end = at + (length & -8UL * word);
	unsigned long tail = 0;

	while (at != end)
		at = stm_trace_put_four(to, stm_trace_put_four(to, at));
	if (length & 4 * word)
		at = stm_trace_put_four(to, at);
	if (!(length % (4 * word)))
		return;
	for (end = at + (length & 3 * word); at != end; at += word)
		stm_trace_put(to, stm_trace_load(at, word), word);
	length %= word;
	if (!length)
		return;

	if (length & 1)
		tail = stm_trace_load(at + length - 1, 1);
	if (length & 2)
		tail = tail << 16 | stm_trace_load(at + (length & 4), 2);
	if (length & 4 & (word - 1))
		tail = tail << 16 << 16 | stm_trace_load(at, 4);
	if (length > 4)
		stm_trace_put(to, tail, word);
	else
		stm_trace_put(to, tail, 4);
}

/* The same for bytes that are already padded: less code, and quicker for a few. */
STM_TRACE_INLINE void stm_trace_put_padded(STM_TRACE_TARGET to, const char *at,
					   unsigned long length)
{
	const char *end = at + (length + 3) / sizeof(long) * sizeof(long);

	for (; at != end; at += sizeof(long))
		stm_trace_put(to, stm_trace_load(at, sizeof(long)), sizeof(long));
	if (sizeof(long) == 8 && (length + 3) & 4)
		stm_trace_put(to, stm_trace_load(at, 4), 4);
}

STM_TRACE_INLINE void stm_trace_put_trailer(const struct stm_trace_port *port, __u32 trailer)
{
	stm_trace_put(port->mark, trailer, 4);
}

/* The payload's last word and the trailer: one store if the STM is @wide. */
STM_TRACE_INLINE void stm_trace_put_last(const struct stm_trace_port *port, __u32 last,
					 __u32 trailer, int wide)
{
	if (sizeof(long) == 8 && wide) {
		stm_trace_put(port->mark, (__u64)trailer << 32 | last, 8);
	} else {
		stm_trace_put(port->data, last, 4);
		stm_trace_put_trailer(port, trailer);
	}
}

STM_TRACE_INLINE void stm_trace_put_record(const struct stm_trace_port *port, __u32 trailer,
					   const void *payload, unsigned long length)
{
	stm_trace_put_bytes(port->data, payload, length);
	stm_trace_put_trailer(port, trailer);
}

STM_TRACE_INLINE void stm_trace_put_value(const struct stm_trace_port *port, __u64 value,
					  unsigned int size, int timestamp, int wide)
{
	STM_TRACE_TARGET to;

	if (size < 8 || (sizeof(long) == 8 && wide)) {
		stm_trace_put(timestamp ? port->value : port->value_nots, value, size);
		return;
	}
	to = port->data;
	stm_trace_put(to, value, sizeof(long));
	if (sizeof(long) == 4)
		stm_trace_put(to, value >> 32, 4);
	stm_trace_put_trailer(port, STM_TRACE_TRAILER(STM_TRACE_VALUE64, 8));
}

/* An argument of 4 or 8 bytes, whatever its type. */
STM_TRACE_INLINE __u64 stm_trace_arg_bits(const void *arg, unsigned int size)
{
	__u64 bits;

	if (size == 4)
		return stm_trace_load(arg, 4);
	__builtin_memcpy(&bits, arg, 8);
	return bits;
}

/* Pairs 4-byte arguments into 8-byte stores. Inlined, all of it folds away. */
struct stm_trace_packer {
	__u32 held;
	int holding;
};

STM_TRACE_INLINE void stm_trace_pack_word(STM_TRACE_TARGET to, struct stm_trace_packer *packer,
					  __u32 word)
{
	if (sizeof(long) == 4) {
		stm_trace_put(to, word, 4);
		return;
	}
	if (packer->holding)
		stm_trace_put(to, (__u64)word << 32 | packer->held, 8);
	packer->held = word;
	packer->holding = !packer->holding;
}

STM_TRACE_INLINE void stm_trace_pack(STM_TRACE_TARGET to, struct stm_trace_packer *packer,
				     const void *arg, unsigned int size)
{
	__u64 bits = stm_trace_arg_bits(arg, size);

	if (size == 4) {
		stm_trace_pack_word(to, packer, (__u32)bits);
	} else if (sizeof(long) == 8 && !packer->holding) {
		stm_trace_put(to, bits, 8);
	} else {
		stm_trace_pack_word(to, packer, (__u32)bits);
		stm_trace_pack_word(to, packer, (__u32)(bits >> 32));
	}
}

STM_TRACE_INLINE void stm_trace_pack_end(STM_TRACE_TARGET to, struct stm_trace_packer *packer)
{
	if (packer->holding)
		stm_trace_put(to, packer->held, 4);
}

#endif /* STM_TRACE_ENCODE_H */
