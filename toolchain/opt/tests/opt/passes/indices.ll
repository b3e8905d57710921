; PASSES: simplify indices simplify dead-code

@map = global [25 x [40 x i8]] zeroinitializer

; CHECK: add i16
; CHECK-NEXT: sext i16
; CHECK-NEXT: getelementptr i8, ptr @map
; CHECK-NEXT: load i8
define i8 @tile(i16 %y, i16 %x) {
  %at = getelementptr inbounds [40 x i8], ptr @map, i16 %y, i16 %x
  %v = load i8, ptr %at
  ret i8 %v
}
