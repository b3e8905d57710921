@table = external global [100 x i32]

; CHECK: signed_index:
; CHECK-NEXT: LDA [AB + X.S*2 + 6]
; CHECK-NEXT: RET
define i16 @signed_index(ptr %p, i16 %i) {
  %wide = sext i16 %i to i32
  %element = getelementptr i16, ptr %p, i32 %wide
  %later = getelementptr i8, ptr %element, i32 6
  %value = load i16, ptr %later
  ret i16 %value
}

; CHECK: global_array:
; CHECK-NEXT: POKE LONG [A*4 + @table], #7
; CHECK-NEXT: RET
define void @global_array(i16 %i) {
  %wide = zext i16 %i to i32
  %element = getelementptr i32, ptr @table, i32 %wide
  store i32 7, ptr %element
  ret void
}

; CHECK: extending_load:
; CHECK-NEXT: MOVSX AB, BYTE [AB]
; CHECK-NEXT: RET
define i32 @extending_load(ptr %p) {
  %byte = load i8, ptr %p
  %wide = sext i8 %byte to i32
  ret i32 %wide
}

; The increments come first, as C's `*to++ = *from++` has them. The load's flags serve the branch.
; CHECK: copy_string:
; CHECK: LD{{.*}}L [CD+]
; CHECK-NEXT: ST{{.*}}L [AB+]
; CHECK-NEXT: JNZ
; CHECK-NEXT: RET
define void @copy_string(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %to, %entry ], [ %p.next, %loop ]
  %q = phi ptr [ %from, %entry ], [ %q.next, %loop ]
  %q.next = getelementptr i8, ptr %q, i32 1
  %p.next = getelementptr i8, ptr %p, i32 1
  %c = load i8, ptr %q
  store i8 %c, ptr %p
  %more = icmp ne i8 %c, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: copy_struct:
; CHECK-NEXT: MEMCOPY AB, CD, #20
; CHECK-NEXT: RET
define void @copy_struct(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 20, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

; Neighbouring numbers share a store, but a device sees each of its own.
; CHECK: initialise:
; CHECK-NEXT: POKE LONG [AB], #$20001
; CHECK-NEXT: POKE WORD [CD], #1
; CHECK-NEXT: POKE WORD [CD + 2], #2
define void @initialise(ptr %object, ptr %device) {
  store i16 1, ptr %object
  %field = getelementptr i8, ptr %object, i32 2
  store i16 2, ptr %field
  store volatile i16 1, ptr %device
  %register = getelementptr i8, ptr %device, i32 2
  store volatile i16 2, ptr %register
  ret void
}
