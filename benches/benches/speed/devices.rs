//! Frames a second with one device busy. Real time is 60.

use criterion::{BenchmarkGroup, Criterion, Throughput, measurement::WallTime};
use sd8516_machine::Config;

use crate::Running;

#[derive(Clone, Copy, PartialEq)]
enum Output {
    Nothing,
    Picture,
    Sound,
}

/// Times the frames of an assembly program that does `setup` once and then repeats `body`.
fn frames(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    output: Output,
    setup: &str,
    body: &str,
) {
    let source = format!(
        ".include \"vc3.inc\"\n.address $C000\n{setup}\nagain:\n{body}\n JMP again\n\
         map: .long noise, noise\n .word 16, 16\n .byte 0, DRAW_WRAP | DRAW_4_BIT, 8, 8\n\
         noise:\n.rept 8192, n\n .byte (n * n / 7 + n) & 255\n.endr\n"
    );
    let (mut running, mut samples) = (None, Vec::new());
    group.throughput(Throughput::Elements(1)).bench_function(name, |bencher| {
        let running =
            running.get_or_insert_with(|| Running::new(&Config::default(), "device.sda", &source));
        if output == Output::Sound {
            running.0.start_sound();
        }
        bencher.iter(|| {
            running.frame(output == Output::Picture);
            samples.clear();
            running.0.take_samples(&mut samples);
        });
    });
}

fn set_mode(mode: &str) -> String {
    format!("POKE BYTE [VIDEO_MODE], #MODE_{mode}")
}

pub fn video_modes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("video");
    for mode in ["TEXT_40", "TEXT_80", "320X200X16", "256X224X256", "320X200X256", "128X128X16"] {
        // Scrolling makes each frame differ from the last.
        frames(
            &mut group,
            mode,
            Output::Picture,
            &set_mode(mode),
            "INC A\n STA [VIDEO_SCROLL_X]\n YIELD",
        );
    }
    let plot = "STAL [FRAME_BUFFER + A]\n ADD A, #321";
    frames(&mut group, "stores under the beam", Output::Picture, &set_mode("320X200X256"), plot);
}

pub fn ppu(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ppu");
    let operations = [
        ("pixel", "PPIXEL"),
        ("line", "MOV I, #310\n MOV J, #3\n PLINE"),
        ("rectangle", "MOV I, #48\n MOV J, #32\n PRECT"),
        ("disc", "MOV I, #24\n PDISC"),
        ("sprite", "MOV I, #16\n MOV J, #16\n MOV AB, @noise\n MOV CD, #0\n PSPRITE"),
        ("map", "MOV AB, @map\n PMAP"),
    ];
    for (colours, mode) in [(16, "320X200X16"), (256, "320X200X256")] {
        for (name, operation) in operations {
            let body = format!(
                "ADD X, #37\n AND X, #255\n ADD Y, #11\n AND Y, #127\n INC CL\n {operation}"
            );
            frames(
                &mut group,
                &format!("{name}/{colours}"),
                Output::Nothing,
                &set_mode(mode),
                &body,
            );
        }
    }
}

pub fn sound(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sound");
    for wave in ["SQUARE", "TRIANGLE", "SAWTOOTH", "SINE", "PULSE", "NOISE"] {
        let four_voices = format!(
            ".rept VOICE_COUNT, v\n MOV AB, #VOICES + v * VOICE_SIZE\n\
             POKE WORD [AB + VOICE_FREQUENCY], #$112B * (v + 2)\n POKE BYTE [AB + VOICE_VOLUME], #200\n\
             POKE BYTE [AB + VOICE_GATE], #WAVE_{wave}\n.endr"
        );
        frames(&mut group, wave, Output::Sound, &four_voices, "YIELD");
    }
    let sample = "MOV AB, @noise\n STAB [CHANNELS + SAMPLE_ADDRESS]\n POKE LONG [CHANNELS + SAMPLE_COUNT], #4096\n\
        POKE WORD [CHANNELS + SAMPLE_RATE], #22050\n POKE BYTE [CHANNELS + SAMPLE_CONTROL], #SOUND_LOOP";
    frames(&mut group, "sample", Output::Sound, sample, "YIELD");
}
