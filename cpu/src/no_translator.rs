//! Stands in for the translator in a build without it.

use std::ops::Range;

use crate::interpreter::{Pause, Steps};
use crate::{Bus, Cpu, Memory};

pub(crate) enum Translator {}

impl Translator {
    pub fn new(_eager: bool) -> Option<Translator> {
        None
    }

    pub fn mapped_bytes(&self) -> usize {
        match *self {}
    }

    pub fn translations(&self) -> u64 {
        match *self {}
    }

    pub fn forget_everything(&mut self) {
        match *self {}
    }

    pub fn invalidate(&mut self, _: &Range<u32>, _: &mut Steps) {
        match *self {}
    }

    pub fn rests_until(&mut self, _: u64) -> Option<u64> {
        match *self {}
    }

    pub fn advance(
        &mut self,
        _: &mut Steps,
        _: &mut Cpu,
        _: &mut Memory,
        _: &mut dyn Bus,
        _: u64,
    ) -> Pause {
        match *self {}
    }
}
