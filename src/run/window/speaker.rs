//! Plays the machine's sound on the default device.
//!
//! The machine's clock and the device's never quite agree. The device's side therefore resamples,
//! a little faster when the queue between them is long and a little slower when it is short.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};
use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};
use sd8516_audio::{OUTPUT_RATE, interpolate};

const MILLISECOND: usize = OUTPUT_RATE as usize / 1000;
/// The queue's average length. Sound arrives a frame at a time, so it swings 8 ms each way.
const TARGET: usize = 34 * MILLISECOND;
const SWING: usize = 8 * MILLISECOND;
/// A device that wakes late finds a long queue, but then takes several bites at once. Only a queue that
/// never comes down near the target in this many seconds of sound is a backlog, and is dropped.
const PATIENCE: f64 = 0.1;
/// No device catches up with this much, so it is dropped at once.
const LONGEST: usize = 80 * MILLISECOND;
/// The most that the speed is changed by.
const MOST_STEERING: f64 = 0.005;
/// The device is asked to take sound this often, in callbacks a second.
const CALLBACK_RATE: u32 = 100;
const RETRY: Duration = Duration::from_secs(2);

/// How well the device has been fed.
#[derive(Default)]
struct Counters {
    /// Set whenever the device takes sound.
    alive: AtomicBool,
    streams: AtomicU32,
    underruns: AtomicU32,
    device_underruns: AtomicU32,
    backlogs: AtomicU32,
    average_queue: AtomicU32,
    longest_queue: AtomicU32,
}

pub struct Speaker {
    queue: HeapProd<i16>,
    counters: Arc<Counters>,
}

impl Speaker {
    /// Never fails or waits: until a device works, the sound goes nowhere.
    pub fn open() -> Self {
        let (speaker, playout) = Self::unconnected();
        std::thread::spawn(|| keep_playing(playout));
        speaker
    }

    fn unconnected() -> (Self, Playout) {
        let (queue, samples) = HeapRb::new(3 * LONGEST).split();
        let counters = Arc::<Counters>::default();
        let playout = Playout {
            queue: samples,
            counters: counters.clone(),
            flowing: false,
            average: TARGET as f64,
            shortest: usize::MAX,
            watched: 0.0,
            recent: [0.0; 4],
            between: 0.0,
        };
        (Self { queue, counters }, playout)
    }

    pub fn play(&mut self, samples: &[i16]) {
        self.queue.push_slice(samples);
    }

    /// For `--stats`.
    pub fn report(&self) -> serde_json::Value {
        let counters = &self.counters;
        let milliseconds =
            |samples: &AtomicU32| f64::from(samples.load(Relaxed)) / MILLISECOND as f64;
        serde_json::json!({
            "streams": counters.streams.load(Relaxed),
            "underruns": counters.underruns.load(Relaxed),
            "device_underruns": counters.device_underruns.load(Relaxed),
            "backlogs": counters.backlogs.load(Relaxed),
            "average_queue_ms": milliseconds(&counters.average_queue),
            "longest_queue_ms": milliseconds(&counters.longest_queue),
        })
    }
}

/// The device's end of the queue.
struct Playout {
    queue: HeapCons<i16>,
    counters: Arc<Counters>,
    /// False while the queue fills, at the start and after it has run dry.
    flowing: bool,
    average: f64,
    /// The queue's least length in the last `watched` seconds.
    shortest: usize,
    watched: f64,
    recent: [f32; 4],
    between: f64,
}

impl Playout {
    fn fill<T: SizedSample + FromSample<f32>>(
        &mut self,
        output: &mut [T],
        channels: usize,
        rate: u32,
    ) {
        self.counters.alive.store(true, Relaxed);
        let seconds = (output.len() / channels) as f64 / f64::from(rate);
        let step = self.steer(seconds) * f64::from(OUTPUT_RATE) / f64::from(rate);
        for frame in output.chunks_mut(channels) {
            self.between += step;
            while self.between >= 1.0 {
                self.between -= 1.0;
                let [_, older, old, last] = self.recent;
                // A gap fades out rather than clicks.
                self.recent = [older, old, last, self.take().unwrap_or(last * 0.99)];
            }
            frame.fill(T::from_sample(
                (interpolate(self.recent, self.between as f32) / 32768.0).clamp(-1.0, 1.0),
            ));
        }
    }

    /// The speed for the next `seconds` of sound.
    fn steer(&mut self, seconds: f64) -> f64 {
        // A device that insists on large bites needs a queue that holds one.
        let extra = ((seconds * f64::from(OUTPUT_RATE)) as usize).saturating_sub(20 * MILLISECOND);
        let (target, waiting) = (TARGET + extra, self.queue.occupied_len());
        (self.shortest, self.watched) = (self.shortest.min(waiting), self.watched + seconds);
        if !self.flowing || waiting > LONGEST + extra {
            self.queue.skip(waiting.saturating_sub(target));
            self.counters.backlogs.fetch_add(self.flowing.into(), Relaxed);
            (self.shortest, self.watched) = (usize::MAX, 0.0);
        } else if self.watched >= PATIENCE {
            if self.shortest > target + SWING / 2 {
                self.queue.skip(self.shortest - (target - SWING));
                self.counters.backlogs.fetch_add(1, Relaxed);
            }
            (self.shortest, self.watched) = (usize::MAX, 0.0);
        }
        let waiting = self.queue.occupied_len();
        self.flowing |= waiting >= target;
        if self.flowing {
            self.average += (waiting as f64 - self.average) * (2.0 * seconds).min(1.0);
            self.counters.average_queue.store(self.average as u32, Relaxed);
            self.counters.longest_queue.fetch_max(waiting as u32, Relaxed);
        }
        let excess = (self.average - target as f64) / SWING as f64;
        1.0 + MOST_STEERING * excess.clamp(-1.0, 1.0)
    }

    fn take(&mut self) -> Option<f32> {
        if !self.flowing {
            return None;
        }
        let sample = self.queue.try_pop();
        if sample.is_none() {
            self.flowing = false;
            self.counters.underruns.fetch_add(1, Relaxed);
        }
        sample.map(f32::from)
    }
}

/// Opens a stream, and another whenever that one is lost.
fn keep_playing(playout: Playout) {
    let counters = playout.counters.clone();
    let playout = Arc::new(Mutex::new(playout));
    loop {
        // ALSA would print a screenful to stderr when there is no card.
        #[cfg(target_os = "linux")]
        let _messages = alsa::Output::local_error_handler();
        let (complain, complaints) = mpsc::channel();
        let Some(stream) = open_stream(&playout, &complain) else {
            std::thread::sleep(RETRY);
            continue;
        };
        counters.streams.fetch_add(1, Relaxed);
        wait_until_lost(&complaints, &counters);
        drop(stream);
        std::thread::sleep(RETRY / 10);
    }
}

/// Most errors pass, and some streams die without one, so the test is whether sound is still taken.
fn wait_until_lost(complaints: &mpsc::Receiver<ErrorKind>, counters: &Counters) {
    let mut checked = Instant::now();
    loop {
        match complaints.recv_timeout(RETRY / 4) {
            Ok(ErrorKind::Xrun) => _ = counters.device_underruns.fetch_add(1, Relaxed),
            Ok(ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated) => return,
            _ => {}
        }
        if checked.elapsed() >= RETRY {
            if !counters.alive.swap(false, Relaxed) {
                return;
            }
            checked = Instant::now();
        }
    }
}

fn open_stream(
    playout: &Arc<Mutex<Playout>>,
    complain: &mpsc::Sender<ErrorKind>,
) -> Option<cpal::Stream> {
    let device = cpal::default_host().default_output_device()?;
    let supported = device.default_output_config().ok()?;
    let build = match supported.sample_format() {
        SampleFormat::F32 => build_stream::<f32>,
        SampleFormat::F64 => build_stream::<f64>,
        SampleFormat::I32 => build_stream::<i32>,
        SampleFormat::I24 => build_stream::<cpal::I24>,
        SampleFormat::U16 => build_stream::<u16>,
        SampleFormat::U8 => build_stream::<u8>,
        _ => build_stream::<i16>,
    };
    let sizes = [BufferSize::Fixed(supported.sample_rate() / CALLBACK_RATE), BufferSize::Default];
    let stream = sizes.into_iter().find_map(|buffer_size| {
        build(
            &device,
            StreamConfig { buffer_size, ..supported.config() },
            playout.clone(),
            complain.clone(),
        )
    })?;
    stream.play().ok().map(|()| stream)
}

fn build_stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    playout: Arc<Mutex<Playout>>,
    complain: mpsc::Sender<ErrorKind>,
) -> Option<cpal::Stream> {
    let (channels, rate) = (config.channels.into(), config.sample_rate);
    let fill = move |output: &mut [T], _: &_| {
        // Only one stream lives at a time, so this never waits.
        if let Ok(mut playout) = playout.lock() {
            playout.fill(output, channels, rate);
        }
    };
    let on_error = move |error: cpal::Error| {
        _ = complain.send(error.kind());
        // cpal tries again at once, which would spin for as long as the fault lasted.
        if error.kind() != ErrorKind::Xrun {
            std::thread::sleep(Duration::from_secs(1) / CALLBACK_RATE);
        }
    };
    device.build_output_stream(config, fill, on_error, None).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Feeds a 44.1 kHz device for `seconds` of its time. `frames_by` gives the frames made by a moment.
    fn simulate(seconds: u32, frames_by: impl Fn(f64) -> f64) -> (serde_json::Value, Vec<i16>) {
        let (mut speaker, mut playout) = Speaker::unconnected();
        let (mut frames, mut output) = (0.0, vec![0; 2 * 441]);
        for callback in 0..seconds * 100 {
            while frames < frames_by(f64::from(callback) / 100.0) {
                speaker.play(&[1000; 800]);
                frames += 1.0;
            }
            playout.fill(&mut output, 2, 44_100);
        }
        (speaker.report(), output)
    }

    #[test]
    fn clocks_that_disagree_cause_no_gap_and_no_growing_delay() {
        for speed in [0.998, 1.0, 1.002] {
            let (report, output) = simulate(60, |time| time * 60.0 * speed);
            assert_eq!(
                (&report["underruns"], &report["backlogs"]),
                (&0.into(), &0.into()),
                "{speed}: {report}"
            );
            assert!(output.iter().all(|sample| (999..=1001).contains(sample)));
        }
    }

    #[test]
    fn a_device_that_wakes_late_and_catches_up_loses_nothing() {
        // Once a second, three bites are taken at the time of the third.
        let late = |time: f64| if time.fract() < 0.025 { time.floor() + 0.02 } else { time };
        let (report, _) = simulate(20, |time| late(time) * 60.0);
        assert_eq!((&report["underruns"], &report["backlogs"]), (&0.into(), &0.into()), "{report}");
        assert!(report["longest_queue_ms"].as_f64() > Some(50.0), "{report}");
    }

    #[test]
    fn time_that_the_device_lost_for_good_is_dropped_once() {
        let (report, _) = simulate(20, |time| (time + if time > 5.0 { 0.06 } else { 0.0 }) * 60.0);
        assert_eq!((&report["underruns"], &report["backlogs"]), (&0.into(), &1.into()), "{report}");
        assert!(report["average_queue_ms"].as_f64() < Some(36.0), "{report}");
    }

    #[test]
    fn a_stall_costs_one_gap_and_leaves_no_backlog() {
        let (report, _) =
            simulate(20, |time| if (5.0..5.15).contains(&time) { 300.0 } else { time * 60.0 });
        assert_eq!(report["underruns"], 1, "{report}");
        assert!(report["longest_queue_ms"].as_f64() < Some(50.0), "{report}");
        assert!(report["average_queue_ms"].as_f64() < Some(36.0), "{report}");
    }
}
