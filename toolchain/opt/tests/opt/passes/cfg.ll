; PASSES: cfg

; CHECK: @line
; CHECK-NEXT: b0:
; CHECK-NEXT: ret i16 %a0
define i16 @line(i16 %x, i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br label %end
end:
  %p = phi i16 [ %x, %b ]
  ret i16 %p
}

; One empty arm must stay, to tell the two values apart.
; CHECK: @arms
; CHECK: br label %b2
; CHECK-NEXT: b2:
; CHECK-NEXT: phi i16
define i16 @arms(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %end
b:
  br label %end
end:
  %p = phi i16 [ 1, %a ], [ 5, %b ]
  ret i16 %p
}
