//! Arenas, and the typed handles that index them.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::{fmt, ops};

/// Names one `T` in an [`Arena`]. Handles are dense, in order of insertion.
pub struct Handle<T>(u32, PhantomData<fn() -> T>);

impl<T> Handle<T> {
    /// The position in the arena, for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    fn at(index: usize) -> Self {
        Handle(u32::try_from(index).expect("the limits keep arenas small"), PhantomData)
    }
}

// Deriving these would demand the same traits of `T`.
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Handle<T> {}
impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Eq for Handle<T> {}
impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// A list that only grows, so that its handles stay valid. Where `T` borrows, `Tag` lets its handles not do so.
#[derive(Clone, Debug)]
pub struct Arena<T, Tag = T>(Vec<T>, PhantomData<fn() -> Tag>);

impl<T, Tag> Default for Arena<T, Tag> {
    fn default() -> Self {
        Arena(Vec::new(), PhantomData)
    }
}

impl<T, Tag> Arena<T, Tag> {
    pub fn with_capacity(capacity: usize) -> Self {
        Arena(Vec::with_capacity(capacity), PhantomData)
    }

    pub fn push(&mut self, value: T) -> Handle<Tag> {
        self.0.push(value);
        Handle::at(self.0.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Handle<Tag>, &T)> + ExactSizeIterator {
        self.0.iter().enumerate().map(|(index, value)| (Handle::at(index), value))
    }

    pub(crate) fn get(&self, index: usize) -> Option<(Handle<Tag>, &T)> {
        self.0.get(index).map(|value| (Handle::at(index), value))
    }

    pub(crate) fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }
}

impl<T, Tag> ops::Index<Handle<Tag>> for Arena<T, Tag> {
    type Output = T;
    fn index(&self, handle: Handle<Tag>) -> &T {
        &self.0[handle.index()]
    }
}

impl<T, Tag> ops::IndexMut<Handle<Tag>> for Arena<T, Tag> {
    fn index_mut(&mut self, handle: Handle<Tag>) -> &mut T {
        &mut self.0[handle.index()]
    }
}
