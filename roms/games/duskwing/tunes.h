/* Music and effects, in MML. A piece has three parts: tune, bass, and chords or drums. */
#ifndef TUNES_H
#define TUNES_H

#define TITLE_MUSIC                                                                                \
    "T84 @2 V13 @E4,30,170,40 O5 E2 D4 C8 D8 | C2. <A4 | >E2 G4 E8 D8 | D2. R4"                    \
    "                            E2 A4 G8 E8 | F4 E4 C2 | D4. C8 <B4 G4 | A2. R4;"                 \
    "@4 V15 @E2,80,140,30 O2 L1 A F >C <G A F G A;"                                                \
    "@5,48 V5 @E0,24,0,0 L8 O3 [A>CEC<]2 [FA>C<A]2 [G>CEC<]2 [GB>D<B]2"                            \
    "                          [A>CEC<]2 [FA>C<A]2 [GB>D<B]2 [A>CEC<]2"

#define FLIGHT_MUSIC                                                                               \
    "T148 @5,80 V8 @E0,12,150,8 L8 O4 A4 >E4. DCD | C4 <A4. FA>C | E4 G4. EDC | D2 R <B>CD"        \
    "                                 E4 A4. GEG | A4 F4. EDC | D4 <B4. GB>D | E2. R4"             \
    "                                 F4. ED4 A4 | E4. DC4 G4 | FEDC <B4 >D4 | E4 <G#4 B4 >D4<;"   \
    "@2 V15 @E0,14,120,2 L8 O2 [[AA>A<A]2 [FF>F<F]2 [CC>C<C]2 [GG>G<G]2]2"                         \
    "                          [DD>D<D]2 [CC>C<C]2 [DD>D<D]2 [EE>E<E]2;"                           \
    "@6,1 L8 [@E0,6,0,0 V11 @6,2 C V3 @6 C @E0,12,0,0 V8 @6,1 C @E0,3,0,0 V3 @6 C]24"

#define OWL_MUSIC                                                                                  \
    "T168 @3 V8 @E0,10,160,4 L8 O4 [AAR>C <AR>E-D | <A4. G#4. R4]2;"                               \
    "@1 V7 @E0,8,60,2 L8 O2 [AAA>A< AAB-G#]4;"                                                     \
    "L8 [@E0,8,0,0 V12 @6,2 C C V8 @6,1 C V3 @6 C]8"

#define GAME_OVER_MUSIC                                                                            \
    "T100 @2 V14 @E1,30,150,50 L8 O5 R4 E D C <B A4 G#4 A2; @4 V15 @E1,60,150,50 O2 R4 F2 E2 A2"

/* Voice 3 is kept for feathers. The others borrow voice 2 from the music. */
#define FEATHER_SOUND "T240 @5,40 V4 @E0,7,0,0 O6 {G<<G}16"
#define HIT_SOUND "T240 @1 V6 O3 {E<E}32"
#define BURST_SOUND "@6,1 V14 @E0,22,0,0 C8"
#define CRASH_SOUND "T120 @3 V13 O4 {A<<<A}8 @6,2 V15 @E0,80,0,0 C2"
#define FIREFLY_SOUND "T240 @2 V15 @E0,8,120,12 L16 O5 A>C#EA4"
#define DAWN_SOUND "T160 @5,80 V11 @E0,10,160,30 L12 O4 A>C#E A6E A2"

#endif
