//! Follows the writes to the history, to tell whether it has the user's text.

#[derive(Clone, Copy, PartialEq)]
pub enum Unsaved {
    /// The storage is full or blocked.
    Failed,
    /// Another tab has removed the entry to make room.
    Evicted,
    /// The user has removed the entry.
    Removed,
}

/// Each write has a number. Only the newest write of a text decides whether that text is saved.
#[derive(Default)]
pub struct Saves {
    /// Why the history lacks the text in the editor, if it does.
    pub unsaved: Option<Unsaved>,
    count: usize,
    /// The newest write of the text in the editor, until it ends.
    current: Option<usize>,
    /// The unfinished writes that hold the only copy of a text that has left the editor.
    last_copies: Vec<usize>,
}

impl Saves {
    /// Whether the editor has the only copy of a text that the user has not chosen to remove.
    pub fn is_only_in_editor(&self) -> bool {
        matches!(self.unsaved, Some(Unsaved::Failed | Unsaved::Evicted))
    }

    pub fn is_pending(&self) -> bool {
        self.current.is_some() || self.holds_last_copy()
    }

    pub fn holds_last_copy(&self) -> bool {
        !self.last_copies.is_empty()
    }

    /// Gives the number of a new write of the text in the editor.
    pub fn start(&mut self) -> usize {
        self.count += 1;
        *self.current.insert(self.count)
    }

    /// Tells whether the write held the last copy of a text that has left the editor.
    pub fn end(&mut self, number: usize, has_failed: bool) -> bool {
        if self.current.take_if(|current| *current == number).is_some() {
            self.unsaved = has_failed.then_some(Unsaved::Failed);
        }
        self.last_copies.extract_if(.., |write| *write == number).count() > 0
    }

    /// The text leaves the editor. If it was known to be unsaved, the user has agreed to lose it.
    pub fn turn_away(&mut self) {
        if self.is_only_in_editor() {
            self.give_up();
        }
        self.last_copies.extend(self.current.take());
        self.unsaved = None;
    }

    /// It no longer matters whether the text in the editor gets saved.
    pub fn give_up(&mut self) {
        self.current = None;
    }
}
