//! Typed indices, and the vectors that they index.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// A typed index into a [`Table`].
pub trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A constant, a parameter or an instruction of one function.
    Value,
    /// A basic block of one function.
    Block,
    /// A fixed-size stack object of one function.
    SlotId,
    /// A function, variable or alias of one module.
    SymbolId,
    /// A natural loop of one function.
    LoopId,
}

impl Block {
    /// Where a function starts. It has no predecessors.
    pub const ENTRY: Block = Block(0);
}

/// A vector indexed by `K`.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<K, T>(Vec<T>, PhantomData<K>);

impl<K: Id, T> Table<K, T> {
    pub fn filled(len: usize, item: T) -> Self
    where
        T: Clone,
    {
        Self(vec![item; len], PhantomData)
    }

    pub fn push(&mut self, item: T) -> K {
        self.0.push(item);
        K::new(self.0.len() - 1)
    }

    /// Every index, without borrowing the table.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = K> + use<K, T> {
        (0..self.0.len()).map(K::new)
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (K, &T)> {
        self.0.iter().enumerate().map(|(index, item)| (K::new(index), item))
    }

    pub fn into_vec(self) -> Vec<T> {
        self.0
    }
}

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<K, T> FromIterator<T> for Table<K, T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect(), PhantomData)
    }
}

impl<K, T> Deref for Table<K, T> {
    type Target = Vec<T>;
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<K, T> DerefMut for Table<K, T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<K: Id, T> Index<K> for Table<K, T> {
    type Output = T;
    #[inline]
    fn index(&self, id: K) -> &T {
        &self.0[id.index()]
    }
}

impl<K: Id, T> IndexMut<K> for Table<K, T> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut T {
        &mut self.0[id.index()]
    }
}
