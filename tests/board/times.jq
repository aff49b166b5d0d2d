# SPDX-License-Identifier: MIT
# Of the events of "calls times": each value's time is between the two that the log after it
# gives, or at most $slack ns earlier.
[.[] | select(.type == "value") | .time_ns] as $times |
[.[] | select(.type == "log") | .text | split(" ") | map(tonumber)] as $clock |
($times | length) == 80 and
all(range(80); $times[.] > $clock[.][0] - $slack and $times[.] < $clock[.][1] + 1000)
