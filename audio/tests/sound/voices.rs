use std::f64::consts::PI;

use crate::*;

const VOICE: usize = 0x1_EF80;
const GATE: usize = VOICE + 3;

/// Starts voice 0 at full volume, and gives its pitch.
fn start(rig: &mut Rig, frequency: u32, gate: u8) -> f64 {
    let [low, middle, high, _] = frequency.to_le_bytes();
    rig.store(VOICE, &[low, middle, high, gate, 255]);
    f64::from(frequency) * 1e6 / 16_777_216.0
}

#[test]
fn each_waveform_has_its_harmonics() {
    let third_pulse = |n: f64| 4.0 / (PI * n) * (PI * n * 85.0 / 256.0).sin().abs();
    for (gate, width, expected) in [
        (1, 0, [4.0 / PI, 0.0, 4.0 / PI / 3.0]),
        (2, 0, [8.0 / PI / PI, 0.0, 8.0 / PI / PI / 9.0]),
        (3, 0, [2.0 / PI, 1.0 / PI, 2.0 / PI / 3.0]),
        (4, 0, [1.0, 0.0, 0.0]),
        (5, 0, [4.0 / PI, 0.0, 4.0 / PI / 3.0]),
        (5, 85, [1.0, 2.0, 3.0].map(third_pulse)),
        (7, 0, [0.0; 3]),
    ] {
        let mut rig = Rig::new();
        rig.store(VOICE + 9, &[width]);
        start(&mut rig, 0x112B, gate);
        let samples = rig.listen(500 * MS);
        for (harmonic, expected) in (1..).zip(expected) {
            assert_near(amplitude(&samples, 261.962 * f64::from(harmonic)) / PEAK, expected, 0.002);
        }
    }
}

#[test]
fn high_notes_do_not_alias() {
    for gate in 1..=5 {
        let mut rig = Rig::new();
        rig.store(VOICE + 9, &[40]);
        let hertz = start(&mut rig, 0x1_4000, gate);
        let samples = rig.listen(200 * MS);
        for harmonic in 5..10 {
            let alias = amplitude(&samples, RATE - hertz * f64::from(harmonic));
            assert!(alias < PEAK / 10_000.0, "gate {gate}, harmonic {harmonic}: {alias}");
        }
    }
}

#[test]
fn the_envelope_keeps_its_times() {
    let mut rig = Rig::new();
    rig.store(VOICE + 5, &[10, 20, 102, 40]);
    start(&mut rig, 0x1_0000, 4);
    let mut samples = rig.listen(500 * MS);
    rig.store(GATE, &[0]);
    samples.extend(rig.listen(500 * MS));
    for (millisecond, level) in
        [(50, 0.5), (100, 1.0), (200, 0.7), (300, 0.4), (499, 0.4), (700, 0.2), (890, 0.01)]
    {
        assert_near(peak(&samples[millisecond * 48 - 24..][..48]) / PEAK, level, 0.01);
    }
    assert_eq!(peak(&samples[900 * 48 + 1..]), 0.0);
    rig.store(VOICE + 8, &[255]);
    assert_eq!(peak(&rig.listen(10 * MS)), 0.0, "a longer release revived the note");
}

#[test]
fn noise_colours_fall_by_0_3_and_6_decibels_an_octave() {
    for (colour, slope) in [(0, 0.0), (1, 3.0), (2, 6.0)] {
        let mut rig = Rig::new();
        rig.store(VOICE + 9, &[colour]);
        start(&mut rig, 0, 6);
        let samples = rig.listen(4000 * MS);
        let decibels = |hertz| {
            10.0 * samples
                .chunks(960)
                .map(|chunk| amplitude(chunk, hertz).powi(2))
                .sum::<f64>()
                .log10()
        };
        assert_near((decibels(300.0) - decibels(4800.0)) / 4.0, slope, 0.4);
    }
}

#[test]
fn a_write_lands_inside_a_sample() {
    let muted_at = |time: Ticks| {
        let mut rig = Rig::new();
        start(&mut rig, 1000, 1);
        rig.now = time;
        rig.store(VOICE + 4, &[0]);
        rig.listen(MS)
    };
    // Sample 192 begins at 4 ms and lasts 524 ticks.
    let (whole, quarter) = (muted_at(5 * MS), muted_at(4 * MS + 131));
    assert_eq!(quarter[..192], whole[..192]);
    assert_near(f64::from(quarter[192]), f64::from(whole[192]) / 4.0, 1.0);
    assert_eq!(peak(&quarter[193..]), 0.0);
}

#[test]
fn rewriting_a_register_leaves_the_tone_smooth() {
    let (mut steady, mut poked) = (Rig::new(), Rig::new());
    start(&mut steady, 0x2000, 3);
    start(&mut poked, 0x2000, 3);
    for _ in 0..1000 {
        poked.now += 183;
        poked.store(GATE, &[3]);
    }
    for (a, b) in steady.listen(8 * MS).into_iter().zip(poked.listen(8 * MS - 183_000)) {
        assert_near(a.into(), b.into(), 2.0);
    }
}
