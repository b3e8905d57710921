; PASSES: merge-constants prune

@first = private unnamed_addr constant [2 x i8] c"a\00"
@second = private unnamed_addr constant [2 x i8] c"a\00"
@named = private constant [2 x i8] c"a\00"

; CHECK: <{ ptr @first, ptr @first, ptr @named }>
@list = global [3 x ptr] [ptr @first, ptr @second, ptr @named]
