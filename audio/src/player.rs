//! The background player. Each voice has a music track and, over it, an effect track.
//!
//! While an effect sounds, its voice's music keeps time in silence, and comes back with its next note.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Ticks;
use crate::mml::{self, Change};
use crate::registers::*;
use crate::voice::{Settings, Voice};

/// One part of a piece, being played.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
struct Track {
    changes: Arc<[Change]>,
    next: usize,
    /// When the current pass through the piece began.
    start: Ticks,
    length: Ticks,
    looping: bool,
}

impl Track {
    /// When the next change is due, or else when the pass ends.
    fn due(&self) -> Ticks {
        self.start + self.changes.get(self.next).map_or(self.length, |change| change.at)
    }

    fn is_possible(&self, now: Ticks) -> bool {
        let changes = &self.changes;
        self.start <= now
            && (mml::CHANGE_SPACING..1 << 56).contains(&self.length)
            && changes.len() as u64 <= self.length / mml::CHANGE_SPACING
            && self.next <= changes.len()
            && changes.is_sorted_by_key(|change| change.at)
            && changes
                .iter()
                .all(|change| change.at <= self.length && change.settings.is_possible())
            && self.due() >= now
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Player {
    music: [Option<Track>; VOICE_COUNT],
    effects: [Option<Track>; VOICE_COUNT],
}

impl Player {
    /// Carries out what was written to the command register.
    pub fn command(
        &mut self,
        now: Ticks,
        voices: &mut [Voice; VOICE_COUNT],
        memory: &mut [u8],
        steps: &mut usize,
    ) {
        let result = match memory[MUSIC_COMMAND] {
            command @ (SOUND_PLAY | SOUND_LOOP | SOUND_EFFECT) => {
                self.start(command, now, voices, memory, steps)
            }
            SOUND_STOP => {
                self.stop_music(now, voices);
                Ok(())
            }
            SOUND_SILENCE => {
                *self = Self::default();
                voices.iter_mut().for_each(|voice| voice.release(now));
                Ok(())
            }
            _ => Ok(()),
        };
        let error = result.map_or_else(|offset| offset as u16 + 1, |()| 0);
        memory[MUSIC_ERROR..][..2].copy_from_slice(&error.to_le_bytes());
    }

    fn start(
        &mut self,
        command: u8,
        now: Ticks,
        voices: &mut [Voice; VOICE_COUNT],
        memory: &[u8],
        steps: &mut usize,
    ) -> Result<(), usize> {
        let first = usize::from(memory[MUSIC_VOICE]) % VOICE_COUNT;
        let text = memory.get(read24(memory, MUSIC_TEXT) as usize..).unwrap_or_default();
        let parts = mml::parse(text, VOICE_COUNT - first, steps)?;
        let longest = parts.iter().map(|part| part.length).max().unwrap_or(0);
        for (voice, part) in (first..).zip(parts) {
            let looping = command == SOUND_LOOP;
            let length = if looping { longest } else { part.length };
            if command == SOUND_EFFECT || self.effects[voice].is_none() {
                voices[voice].release(now);
            }
            let layer = if command == SOUND_EFFECT { &mut self.effects } else { &mut self.music };
            layer[voice] = (part.length > 0).then(|| Track {
                changes: part.changes.into(),
                next: 0,
                start: now,
                length,
                looping,
            });
        }
        Ok(())
    }

    fn stop_music(&mut self, now: Ticks, voices: &mut [Voice; VOICE_COUNT]) {
        for (index, voice) in voices.iter_mut().enumerate() {
            if self.music[index].take().is_some() && self.effects[index].is_none() {
                voice.release(now);
            }
        }
    }

    /// Takes the next change to `voice` that is due by `limit`.
    pub fn next_change(&mut self, voice: usize, limit: Ticks) -> Option<(Ticks, Settings)> {
        loop {
            let (music, effect) = (&mut self.music[voice], &mut self.effects[voice]);
            let due = |slot: &Option<Track>| slot.as_ref().map_or(Ticks::MAX, Track::due);
            let (audible, slot) =
                if due(effect) <= due(music) { (true, effect) } else { (effect.is_none(), music) };
            let track = slot.as_mut().filter(|track| track.due() <= limit)?;
            match track.changes.get(track.next) {
                Some(change) => {
                    track.next += 1;
                    if audible {
                        return Some((track.start + change.at, change.settings));
                    }
                }
                None if track.looping => {
                    (track.start, track.next) = (track.start + track.length, 0)
                }
                None => *slot = None,
            }
        }
    }

    /// When the status register next changes.
    pub fn next_end(&self) -> Option<Ticks> {
        self.tracks()
            .flatten()
            .filter(|track| !track.looping)
            .map(|track| track.start + track.length)
            .min()
    }

    /// A bit for each track that is playing: music first, then effects.
    pub fn status(&self) -> u8 {
        self.tracks().enumerate().map(|(bit, track)| u8::from(track.is_some()) << bit).sum()
    }

    pub fn is_possible(&self, now: Ticks) -> bool {
        self.tracks().flatten().all(|track| track.is_possible(now))
    }

    pub fn size_beyond(&self, other: Option<&Player>) -> usize {
        let is_shared = |track: &Track| {
            let mut others = other.into_iter().flat_map(Player::tracks).flatten();
            others.any(|other| Arc::ptr_eq(&track.changes, &other.changes))
        };
        let own = self.tracks().flatten().filter(|track| !is_shared(track));
        own.map(|track| size_of_val(&*track.changes)).sum()
    }

    fn tracks(&self) -> impl Iterator<Item = &Option<Track>> {
        self.music.iter().chain(&self.effects)
    }
}
