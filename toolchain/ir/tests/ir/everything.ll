; One of each thing that the IR has.
module asm "start: RET"

@bytes = internal unnamed_addr constant [6 x i8] c"a\22\5C\00\FFz"
@"odd name" = weak global { i16, ptr, [9 x i8] } { i16 -2, ptr getelementptr (i8, ptr @bytes, i32 3), [9 x i8] zeroinitializer }, section ".mine", align 4
@tentative = common global i32 0
@outside = extern_weak global i8
@other_name = alias void (), ptr @early
@llvm.used = appending global [1 x ptr] [ptr @bytes], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @early, ptr null }]

declare signext i8 @variadic(ptr, ptr byval([4 x i8]) align 2, i8 zeroext, ...) returns_twice

declare void @make(ptr sret([6 x i8]))

define void @early() noinline "interrupt" {
  call void @llvm.trap()
  unreachable
}

define i64 @operations(i16 %x, ptr noalias %p, float %f, ...) {
entry:
  %slot = alloca [6 x i8], align 2
  call void @llvm.lifetime.start.p0(i64 6, ptr %slot)
  call void @llvm.va_start.p0(ptr %slot)
  %stack = call ptr @llvm.stacksave.p0()
  %sum = add nuw nsw i16 %x, -1
  %wide = zext nneg i16 %sum to i32
  %dynamic = alloca i8, i32 %wide
  %at = getelementptr inbounds i8, ptr %p, i32 %wide
  call void @llvm.memmove.p0.p0.i32(ptr %dynamic, ptr %at, i32 %wide, i1 true)
  %long = load volatile i64, ptr inttoptr (i32 131072 to ptr)
  %turned = call i64 @llvm.fshl.i64(i64 %long, i64 %long, i64 3)
  %zeros = call i16 @llvm.ctlz.i16(i16 %x, i1 false)
  %size = call float @llvm.fabs.f32(float %f)
  %ordered = fcmp ord float %size, 0x7FF4000020000000
  %chosen = select i1 %ordered, i16 %zeros, i16 undef
  %pair = call { i16, ptr } asm sideeffect "LD$0 $$FF ; 100% ${2:l} ${:uid}", "=&r,={AB},0,*m,~{memory}"(i16 %chosen, ptr elementtype(i8) %p)
  %second = extractvalue { i16, ptr } %pair, 1
  %small = call signext i8 (ptr, ptr, i8, ...) @variadic(ptr %slot, ptr byval([4 x i8]) align 2 %second, i8 zeroext 1, double 2.5)
  call void @llvm.stackrestore.p0(ptr %stack)
  switch i8 %small, label %other [ i8 -1, label %done  i8 2, label %done ]
other:
  br label %done
done:
  %result = phi i64 [ %turned, %entry ], [ %turned, %entry ], [ -9223372036854775808, %other ]
  ret i64 %result
}
