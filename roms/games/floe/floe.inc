; The names that all of Floe's files share.

.include "vc3.inc"

.equ WIDTH 256
.equ HEIGHT 224
.equ TILE 16

; The board is a byte for each cell, row by row. A chart fills all of it but a row above, a row
; below and the last column. Those stay sea, so no move needs a test for the edge.
.equ COLUMNS 16
.equ CHART_COLUMNS 15
.equ CHART_ROWS 9
.equ CELLS COLUMNS * (CHART_ROWS + 2)
.equ BOARD_LEFT 8
.equ BOARD_TOP 42

; What a cell holds, in the order of `legend` in levels.sda.
.equ SEA 0
.equ ICE 1
.equ SNOW 2
.equ ROCK 3
.equ FISH 4
.equ THIN_ICE 5
.equ IGLOO 6
.equ START 7
.equ CHICK 8

; A level's record.
.equ LEVEL_PAR 0                ; a word: the fewest moves that finish it
.equ LEVEL_CHART 2
.equ LEVEL_HINT LEVEL_CHART + CHART_COLUMNS * CHART_ROWS
.equ LEVELS 8

; What the penguin is doing.
.equ STANDING 0
.equ SLIDING 1
.equ SWIMMING 2
.equ HOME 3

; A heading's record.
.equ HEADING_BUTTON 0
.equ HEADING_CELLS 2            ; what a step adds to the number of a cell
.equ HEADING_X 4                ; -1, 0 or 1
.equ HEADING_Y 6
.equ HEADING_PICTURE 8
.equ HEADING_FLIP 12
.equ HEADING_SIZE 14

; Colours. In art.sda, the letters a to z are the colours 1 to 26.
.equ INK 1
.equ NAVY 2
.equ DEEP_ICE 7
.equ BLUE_ICE 8
.equ PALE_ICE 10
.equ WHITE 11
.equ YELLOW 16
.equ GREEN 26
.equ SKY 27                     ; the first of SKY_BANDS
.equ SKY_BANDS 7

; The processor does arithmetic only in registers. This changes A and the flags.
.macro add_to variable, amount
        LDA [\variable]
        ADD A, \amount
        STA [\variable]
.endm

; Both take the address of MML text, and change no register.
.macro music text, command=SOUND_LOOP
        POKE LONG [MUSIC_TEXT], \text
        POKE BYTE [MUSIC_VOICE], #0
        POKE BYTE [MUSIC_COMMAND], #\command
.endm

.macro effect text
        POKE LONG [MUSIC_TEXT], \text
        POKE BYTE [MUSIC_VOICE], #3
        POKE BYTE [MUSIC_COMMAND], #SOUND_EFFECT
.endm
