; What the self-checking ROMs share. Each ends with status 0, or aborts at the
; line of the check that failed. They expect the standard clock.

.include "vc3.inc"

; By the cycle rule.
.equ LATCH_COST 5               ; five bytes and one transfer
.equ ENTRY_COST 8               ; six transfers and a change of control

.macro require jump
        \jump .passed
        POKE BYTE [SYSTEM_ABORT], #0
.passed:
.endm

; Checks a register against a constant or another register.
.macro expect register, value
        CMP \register, \value
        require JZ
.endm

; These check memory, and use AB.
.macro expect_byte address, value
        LDAL [\address]
        expect AL, \value
.endm

.macro expect_word address, value
        LDA [\address]
        expect A, \value
.endm

.macro expect_long address, value
        LDAB [\address]
        expect AB, \value
.endm

.macro latch
        STAL [LATCH]
.endm

; Checks the cycles that one instruction takes. Uses GZ and LM.
.macro expect_cost cycles, instruction
        latch
        LDGZ [LATCH_CYCLES]     ; 6 cycles
        \instruction
        latch
        LDLM [LATCH_CYCLES]
        SUB LM, GZ
        expect LM, 6 + (\cycles) + LATCH_COST
.endm

; Uses BLX.
.macro handler vector, routine
        LDBLX \routine
        STBLX [\vector]
.endm

.address $00C000
