@port = external global i16

; CHECK: count_down:
; CHECK: SUB A, #1
; CHECK-NEXT: JNZ
define void @count_down(i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ %n, %entry ], [ %next, %loop ]
  %next = add i16 %i, -1
  store volatile i16 %i, ptr @port
  %more = icmp ne i16 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The old count is wanted after the loop, but the loop needs no second register for it.
; CHECK: late_use:
; CHECK-NOT: MOV
; CHECK: JNZ
; CHECK-NEXT: SUB A, #3
; CHECK-NEXT: RET
define i16 @late_use(i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ %n, %entry ], [ %next, %loop ]
  %next = add i16 %i, 3
  %seen = load volatile i16, ptr @port
  %more = icmp ne i16 %seen, %next
  br i1 %more, label %loop, label %done
done:
  ret i16 %i
}

; CHECK: dense_switch:
; CHECK-NEXT: SUB A, #100
; CHECK-NEXT: JTAB A, #5,
define i16 @dense_switch(i16 %x) {
entry:
  switch i16 %x, label %other [ i16 100, label %a i16 101, label %b i16 102, label %a i16 104, label %b ]
a:
  ret i16 7
b:
  ret i16 8
other:
  ret i16 0
}

; CHECK: sparse_switch:
; CHECK-NOT: JTAB
; CHECK: CMP A, #{{.*}}
; CHECK-NEXT: J{{.*}}
; CHECK-NOT: JTAB
; CHECK: .size sparse_switch
define i16 @sparse_switch(i16 %x) {
entry:
  switch i16 %x, label %other [ i16 -900, label %a i16 1, label %b i16 500, label %a i16 9000, label %b ]
a:
  ret i16 7
b:
  ret i16 8
other:
  ret i16 0
}

; One move a trip, although two variables change.
; CHECK: last_node:
; CHECK: MOV CD, AB
; CHECK-NEXT: LDAB [AB]
; CHECK-NOT: MOV
; CHECK: JNZ
define ptr @last_node(ptr %first) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %step ]
  %previous = phi ptr [ null, %entry ], [ %node, %step ]
  %done = icmp eq ptr %node, null
  br i1 %done, label %exit, label %step
step:
  %next = load ptr, ptr %node
  br label %loop
exit:
  ret ptr %previous
}
