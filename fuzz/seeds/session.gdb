break depth if n == 1
commands 1
print scratch
end
watch grid[1][1]
run
backtrace full
info locals
print/x *items@2
print items[0].next->name[1] + (long)sizeof(Item) * -mood ? &grid[1] : 0
printf "%s %5ld %V\n", items->name, items[0].weight, blend
set var blend.real = 2.5e1 / 3
define twice
output $arg0 << 1
end
twice 'a'
set $i = 0
while $i++ < 2
if $i & 1
next
else
reverse-step
end
end
x/4xw $sp
list main
disassemble /rs depth
ptype struct Item
finish
reverse-continue
goto 100
info registers
