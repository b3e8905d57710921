; PASSES: copies simplify dead-stores

@primes = private constant [12 x i8] c"\02\03\05\07\0B\0D\11\13\17\1D\1F\25"
declare void @take(ptr byval([12 x i8]))
declare void @make(ptr sret([12 x i8]))

; CHECK: @passed_on
; CHECK-NEXT: b0:
; CHECK-NOT: memcpy
; CHECK: call void @take({{.*}} %a0)
define void @passed_on(ptr %p) {
  %copy = alloca [12 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %p, i32 12, i1 false)
  call void @take(ptr byval([12 x i8]) %copy)
  ret void
}

; CHECK: @changed_meanwhile
; CHECK: call void @take({{.*}} %s0)
define void @changed_meanwhile(ptr %p) {
  %copy = alloca [12 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %p, i32 12, i1 false)
  store i8 0, ptr %p
  call void @take(ptr byval([12 x i8]) %copy)
  ret void
}

; CHECK: @table
; CHECK-NEXT: b0:
; CHECK-NEXT: getelementptr i8, ptr @primes
define i8 @table(i32 %i) {
  %local = alloca [12 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %local, ptr @primes, i32 12, i1 false)
  %at = getelementptr i8, ptr %local, i32 %i
  %v = load i8, ptr %at
  ret i8 %v
}

; CHECK: @result
; CHECK: call void @make({{.*}} %s0)
; CHECK-NEXT: getelementptr i8, ptr %s0
define i8 @result(i32 %i) {
  %temporary = alloca [12 x i8]
  %kept = alloca [12 x i8]
  call void @make(ptr sret([12 x i8]) %temporary)
  call void @llvm.memcpy.p0.p0.i32(ptr %kept, ptr %temporary, i32 12, i1 false)
  %at = getelementptr i8, ptr %kept, i32 %i
  %v = load i8, ptr %at
  ret i8 %v
}
