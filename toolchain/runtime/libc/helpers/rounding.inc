; Steps that float and double arithmetic share.
.include "../function.inc"

.equ SIGN $80000000

; Rounds `value` to nearest, ties to even. `rest` holds the 32 digits after its last, and bit 0 of
; `tie` says that a tie goes up. Just under a half is added to the rest, and that bit as a carry.
; If the fraction overflows it carries into the exponent, which is just what should happen.
.macro round value, rest, tie
        SHR \tie
        ADC \rest, #$7FFFFFFF
        ADC \value, #0
.endm

; to = the exponent field of `word`, less 1. Jumps unless the number is normal.
.macro normal_exponent to, word, bits, otherwise
        LEA \to, [\word + \word]        ; doubling drops the sign
        SHR \to, #32 - \bits
        DEC \to
        CMP \to, #(1 << \bits) - 2
        JAE \otherwise
.endm

; After CMP: returns -1, 0 or 1 for below, equal or above.
.macro return_order
        SETA AB
        SBC AB, #0
        RET
.endm
