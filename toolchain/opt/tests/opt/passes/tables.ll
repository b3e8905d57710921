; PASSES: tables

; The gap at 3 gets the default's value.
; CHECK: constant [5 x i8] c"\0A\14c(2"
; CHECK: icmp ult i16 {{.*}}, 5
; CHECK-NOT: switch
define i16 @choose(i16 %x) {
  switch i16 %x, label %join [ i16 1, label %a  i16 2, label %b  i16 4, label %c  i16 5, label %d ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
d:
  br label %join
join:
  %r = phi i16 [ 99, %0 ], [ 10, %a ], [ 20, %b ], [ 40, %c ], [ 50, %d ]
  ret i16 %r
}
