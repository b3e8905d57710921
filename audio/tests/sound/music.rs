use crate::*;

const PLAYER: usize = 0x1_EFF0;
const STATUS: usize = PLAYER + 6;
const PLAY: u8 = 1;
const LOOP: u8 = 2;
const EFFECT: u8 = 3;

/// Gives the error register.
fn command(rig: &mut Rig, text: &str, voice: u8, command: u8) -> u16 {
    rig.memory[0x1000..][..text.len()].copy_from_slice(text.as_bytes());
    rig.memory[0x1000 + text.len()] = 0;
    rig.store(PLAYER, &[0, 0x10, 0, 0, voice, command]);
    u16::from_le_bytes([rig.memory[PLAYER + 8], rig.memory[PLAYER + 9]])
}

fn playing(text: &str, how: u8) -> Rig {
    let mut rig = Rig::new();
    assert_eq!(command(&mut rig, text, 0, how), 0, "{text}");
    rig
}

#[test]
fn notes_have_their_pitches() {
    let mut rig = playing("@4 V15 ML C c# D+ e- A > A << B O2 G", PLAY);
    for hertz in [261.63, 277.18, 311.13, 311.13, 440.0, 880.0, 246.94, 98.0] {
        assert_near(amplitude(&rig.listen(500 * MS), hertz) / PEAK, 1.0, 0.005);
    }
}

#[test]
fn pieces_have_their_lengths() {
    for (text, milliseconds) in [
        ("C", 500),
        ("C8 R2", 1250),
        ("C4. C4..", 1625),
        ("T60 L8 C D2", 2500),
        ("L8. C | C^16", 875),
        ("[C8 [D16]4 ]3", 2250),
        ("C12 C12 C12 {C>C}2", 1500),
        ("T240 C1 T60; C", 250),
    ] {
        assert_eq!(playing(text, PLAY).sound.next_event(), Some(milliseconds * MS), "{text}");
    }
}

#[test]
fn articulation_sets_how_long_the_gate_is_open() {
    for (text, samples) in [("MS C", 18_000), ("C", 21_000), ("ML C", 24_000), ("C8 & C8", 22_500)]
    {
        let heard = playing(text, PLAY).listen(1000 * MS);
        assert_eq!(heard.iter().rposition(|&sample| sample != 0), Some(samples - 1), "{text}");
    }
}

#[test]
fn parts_loop_together() {
    let mut rig = playing("@4 V15 ML A2; @4 V15 ML O5 E4", LOOP);
    for _ in 0..3 {
        assert_near(amplitude(&rig.listen(500 * MS), 659.26) / PEAK, 1.0, 0.01);
        assert_near(amplitude(&rig.listen(500 * MS), 659.26) / PEAK, 0.0, 0.01);
    }
    assert_eq!((rig.memory[STATUS], rig.sound.next_event()), (0b11, None));
    rig.store(PLAYER + 5, &[0]);
    assert_eq!((peak(&rig.listen(100 * MS)), rig.memory[STATUS]), (0.0, 0));
}

#[test]
fn an_effect_borrows_a_voice_while_the_music_keeps_time() {
    let mut rig = playing("@4 V15 ML C D E", PLAY);
    command(&mut rig, "@4 V15 ML O5 A2", 0, EFFECT);
    assert_eq!(rig.memory[STATUS], 0x11);
    assert_near(amplitude(&rig.listen(1000 * MS), 880.0) / PEAK, 1.0, 0.01);
    assert_eq!(rig.memory[STATUS], 0x01);
    assert_near(amplitude(&rig.listen(500 * MS), 329.63) / PEAK, 1.0, 0.01);
    assert_eq!(rig.memory[STATUS], 0);
}

#[test]
fn a_mistake_is_located_and_plays_nothing() {
    for (text, offset) in [
        ("CDX", 2),
        ("C0", 1),
        ("T", 1),
        ("[L.]255 C", 2),
        ("V16", 1),
        ("C [D", 2),
        ("C]", 1),
        ("@E1,2", 5),
        ("C;C;C;C;C", 8),
    ] {
        let mut rig = Rig::new();
        assert_eq!(
            (command(&mut rig, text, 0, PLAY), rig.memory[STATUS]),
            (offset + 1, 0),
            "{text}"
        );
    }
    assert_ne!(command(&mut Rig::new(), "[[[[C]255]255]255]255", 0, PLAY), 0);
}

#[test]
fn the_longest_piece_is_in_range() {
    let mut rig = playing("T1 L1.... [[[C....^....]255]12]3", LOOP);
    assert_ne!(peak(&rig.listen(10 * MS)), 0.0);
    assert!(rig.sound.is_possible(0..10 * MS));
}

#[test]
fn any_text_plays_or_is_refused() {
    let mut random = fastrand::Rng::with_seed(2);
    let words = [
        "C", "B#", "R", "8", "1", ".", "^", "&", "[", "]", "{C>G}", "<", ">", "T999", "ML", "@6",
        ";", "L192",
    ];
    let mut rig = Rig::new();
    let mut played = 0;
    for _ in 0..3000 {
        let text: String = (0..random.usize(..8)).filter_map(|_| random.choice(words)).collect();
        let error = command(&mut rig, &text, random.u8(..), random.u8(1..=3));
        assert!(usize::from(error) <= text.len() + 1, "{text}");
        played += usize::from(error == 0);
        rig.listen(random.u64(..5 * MS));
    }
    assert!(played > 300);
}
