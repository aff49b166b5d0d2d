// SPDX-License-Identifier: MIT
/* Usage: load LIBRARY. Runs the main() of a shared object, through dlopen(). */
#include <dlfcn.h>
#include <err.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;

	if (!library)
		errx(1, "%s", dlerror());
	return ((int (*)(void))dlsym(library, "main"))();
}
