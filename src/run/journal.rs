//! What the host answered, so that the guest can be told the same again without asking it.

use std::collections::VecDeque;
use std::io::ErrorKind;

#[derive(Clone, Debug)]
pub enum Answer {
    /// A write that worked, or no input yet. These are most answers, and take no room.
    Nothing,
    Failed(ErrorKind),
    Position(u64),
    Stdin(Vec<u8>),
    Contents(Vec<u8>),
    Names(Vec<String>),
}

impl Answer {
    fn size(&self) -> usize {
        size_of::<(u64, Answer)>()
            + match self {
                Answer::Stdin(bytes) | Answer::Contents(bytes) => bytes.len(),
                Answer::Names(names) => {
                    names.iter().map(|name| size_of_val(name) + name.len()).sum()
                }
                Answer::Nothing | Answer::Failed(_) | Answer::Position(_) => 0,
            }
    }
}

/// The machine is deterministic, so a question is known by its number.
#[derive(Default)]
pub struct Journal {
    /// Off unless somebody may go back.
    pub is_kept: bool,
    /// The questions that the machine has asked, where it now stands.
    pub asked: u64,
    /// The questions that the host has answered.
    answered: u64,
    answers: VecDeque<(u64, Answer)>,
    size: usize,
}

impl Journal {
    /// The answer to the next question, if it has been asked before. If not, [`Journal::note`] follows.
    #[inline]
    pub fn recall(&mut self) -> Option<&Answer> {
        self.asked += 1;
        if self.asked > self.answered {
            self.answered = self.asked;
            return None;
        }
        let index = self.answers.binary_search_by_key(&self.asked, |answer| answer.0);
        Some(index.map_or(&Answer::Nothing, |index| &self.answers[index].1))
    }

    #[inline]
    pub fn note(&mut self, answer: impl FnOnce() -> Answer) {
        if let Some(answer) = self.is_kept.then(answer).filter(|it| !matches!(it, Answer::Nothing))
        {
            self.size += answer.size();
            self.answers.push_back((self.asked, answer));
        }
    }

    /// In bytes of host memory.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Forgets the answers to the first `asked` questions.
    pub fn forget_past(&mut self, asked: u64) {
        while let Some((_, answer)) = self.answers.pop_front_if(|answer| answer.0 <= asked) {
            self.size -= answer.size();
        }
    }

    /// Forgets the answers that are still to be recalled, and gives back the standard input among them.
    pub fn forget_future(&mut self) -> Vec<u8> {
        self.answered = self.asked;
        let first = self.answers.partition_point(|answer| answer.0 <= self.asked);
        let mut unread = Vec::new();
        for (_, answer) in self.answers.drain(first..) {
            self.size -= answer.size();
            if let Answer::Stdin(bytes) = answer {
                unread.extend(bytes);
            }
        }
        unread
    }
}
