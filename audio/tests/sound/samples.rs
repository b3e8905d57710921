use crate::*;

const CHANNEL: usize = 0x1_EFD0;
const CONTROL: usize = CHANNEL + 11;

fn play(rig: &mut Rig, samples: &[i16], rate: u16, control: u8) {
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    rig.memory[0x3_0000..][..bytes.len()].copy_from_slice(&bytes);
    rig.store(CHANNEL, &0x3_0000_u32.to_le_bytes());
    rig.store(CHANNEL + 4, &(samples.len() as u32).to_le_bytes());
    rig.store(CHANNEL + 8, &rate.to_le_bytes());
    rig.store(CONTROL, &[control]);
}

#[test]
fn at_48_khz_a_sample_comes_out_unchanged_and_ends_on_time() {
    let mut rig = Rig::new();
    let samples: Vec<i16> = (0..96).map(|n| (n - 48) * 682).collect();
    play(&mut rig, &samples, 48_000, 1);
    assert_eq!(rig.sound.next_event(), Some(2 * MS));
    let mut heard = rig.listen(2 * MS - 1);
    assert_eq!(rig.memory[CONTROL], 1);
    heard.extend(rig.listen(1));
    assert_eq!((heard, rig.memory[CONTROL], rig.sound.next_event()), (samples, 0, None));
}

#[test]
fn a_slow_loop_keeps_its_pitch_and_reports_its_position() {
    let mut rig = Rig::new();
    let period: Vec<i16> =
        (0..16).map(|n| (10_000.0 * (TAU * f64::from(n) / 16.0).sin()) as i16).collect();
    play(&mut rig, &period, 8000, 2);
    let heard = rig.listen(101 * MS);
    assert_near(amplitude(&heard, 500.0), 10_000.0, 20.0);
    assert!(amplitude(&heard, 7500.0) < 20.0);
    rig.store(CHANNEL + 12, &[0]);
    assert_eq!(rig.memory[CHANNEL + 12..][..4], [8, 0, 0, 0]);
}

#[test]
fn a_sample_can_start_in_the_instant_that_another_ends() {
    let mut rig = Rig::new();
    play(&mut rig, &[1000; 48], 48_000, 1);
    rig.now = MS;
    rig.store(CONTROL, &[1]);
    assert_eq!(rig.listen(MS), [1000; 96]);
}
