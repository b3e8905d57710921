; Names the code that follows as a function that C can call.
.macro entry name
        .global \name
        .type \name, function
\name:
.endm

; The same, in a section of its own, so that the linker can drop it when nothing calls it.
.macro function name
        .section .text.\name
        entry \name
.endm
