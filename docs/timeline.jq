# SPDX-License-Identifier: MIT
# Events to SVG: a row for each writer of slices and logs, and one for what the CPU ran.

def width: 900;
def left: 100;
def row_height: 42;

def writer: .comm // "interrupt";
def text($x; $y; $anchor): "<text x='\($x)' y='\($y)' text-anchor='\($anchor)'>\(@html)</text>";
def box($from; $to; $y; $colour):
	"<rect x='\($from)' y='\($y)' width='\([$to - $from, 1.5] | max)' height='20' fill='\($colour)' stroke='#666' stroke-width='0.5'/>";

map(select(.type == "end")) as $slices
| map(select(.type == "log")) as $logs
| map(select(.name == "sched:sched_switch" and .cpu == 0)) as $switches
| ($slices | map(.time_ns - .duration_ns) | min) as $start
| ($slices | map(.time_ns) | max - $start) as $span
| ($slices + $logs | map(writer) | unique) as $writers
| (($writers | length + 1) * row_height + 14) as $axis
| def x: (.time_ns - $start) / $span * (width - left - 24) + left | round;
def row($name): ($writers | index($name)) * row_height + 24;
def colour($name): ["#e8a5a5", "#a9c9ee", "#a8dba8", "#f3cf8e"][($writers | index($name)) % 4];

"<svg xmlns='http://www.w3.org/2000/svg' width='\(width)' height='\($axis + 46)' font-family='sans-serif' font-size='12'>",
"<rect width='100%' height='100%' fill='white'/>",

(range(0; $span; 1e6) as $ns | ({time_ns: ($start + $ns)} | x) as $x
	| "<path d='M\($x) 8V\($axis)' stroke='#e4e4e4'/>", ("\($ns / 1e6) ms" | text($x; $axis + 14; "middle"))),
("emulated time" | text((width + left) / 2; $axis + 34; "middle")),

($writers[] | text(10; row(.) + 14; "start")),
($slices[] | (.time_ns -= .duration_ns | x) as $from | x as $to | row(writer) as $y
	| box($from; $to; $y; colour(writer)), (.name | text(($from + $to) / 2; $y + 14; "middle"))),
($logs[] | x as $x | row(writer) as $y
	| "<path d='M\($x) \($y - 3)v23' stroke='#b02020' stroke-width='2'/>",
	  "<g font-size='10'>\(.text | text($x + 2; $y - 6; "end"))</g>"),

("CPU 0" | text(10; $axis - 18; "start")),
(range($switches | length - 1) as $i | $switches[$i] | .fields.next_comm as $name
	| select(.time_ns >= $start and .time_ns <= $start + $span and ($writers | index($name)))
	| box(x; $switches[$i + 1] | x; $axis - 32; colour($name))),
"</svg>"
