//! Constant expressions and initializers. Neither is kept, so neither needs a tree or recursion.

use super::lex;
use super::literal::Literal;
use super::parser::Parser;
use super::syntax::Initializer;
use crate::error::Parsed;
use crate::{Span, SyntaxError, SyntaxErrorKind};

impl Parser<'_> {
    /// Whether the operand at the cursor starts with a name.
    #[inline]
    pub(super) fn is_at_name(&self) -> bool {
        self.is_name_at(self.peek().0)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn is_name_at(&self, at: usize) -> bool {
        // `WARP_SZ` is a constant, and alone it could also be a symbol with a reserved name.
        let is_computed = || {
            let next = lex::byte(self.text, lex::trivia(self.text, at + "WARP_SZ".len()));
            b"-*/%&^<>=!?|".contains(&next)
        };
        self.spellings.at(self.text, at).is_some()
            || self.starts_name(at) && !(self.text[at..].starts_with(b"WARP_SZ") && is_computed())
    }

    pub(super) fn constant(&mut self) -> Parsed<()> {
        let (first, mut open) = (self.peek().0, 0usize);
        if let Some(end) = lex::lone_integer(self.text, first) {
            self.seek(end);
            return Ok(());
        }
        loop {
            loop {
                match self.peek() {
                    (at, b'(') => {
                        self.seek(at + 1);
                        match self
                            .peek_directive()
                            .filter(|word| matches!(word.of(self.text), b".s64" | b".u64"))
                        {
                            Some(cast) => {
                                self.seek(cast.end());
                                self.expect(b')', "`)`")?;
                            }
                            None => open += 1,
                        }
                    }
                    (at, b'+' | b'-' | b'!' | b'~') => self.seek(at + 1),
                    _ => break,
                }
            }
            let start = self.peek().0;
            let number = &self.text[start..lex::number(self.text, start)];
            if !lex::is_number(number) && number != b"WARP_SZ" {
                return Err(self.expected(if self.starts_name(start) || !number.is_empty() {
                    "a number"
                } else {
                    "an operand"
                }));
            }
            let end = start + number.len();
            self.seek(end);
            while open > 0 && self.eat(b')') {
                open -= 1;
            }
            let goes_on = self.binary_operator();
            let is_term = || goes_on || self.text[first..start].iter().any(|byte| !b"( ".contains(byte));
            if matches!(number, [b'0', b'f' | b'F', ..]) && is_term() {
                let problem = SyntaxErrorKind::Expected(
                    "a decimal float, since a `0f` constant takes no sign and no operator",
                );
                return Err(SyntaxError { span: Span::new(start, end), kind: problem });
            }
            if !goes_on {
                return if open == 0 { Ok(()) } else { Err(self.expected("`)`")) };
            }
        }
    }

    fn binary_operator(&mut self) -> bool {
        let at = self.peek().0;
        let length = match self.text[at..] {
            [b'<', b'<' | b'=', ..] | [b'>', b'>' | b'=', ..] | [b'=' | b'!', b'=', ..] => 2,
            [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
            [b'%', b'%', next, ..] if !lex::is_name_byte(next) => {
                self.slip(Span::new(at, at + 1), SyntaxErrorKind::DoublePercent);
                2
            }
            [b'%', next, ..] if lex::is_name_byte(next) => return false,
            [b'|', ..] if self.is_name_at(lex::trivia(self.text, at + 1)) => return false,
            [b'/', b'*', ..] => return false,
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'?' | b':', ..] => 1,
            _ => return false,
        };
        self.seek(at + length);
        true
    }

    /// Reads the `+4` after a name, if it has one.
    #[inline]
    pub(super) fn added_offset(&mut self) -> Parsed<()> {
        if self.eat(b'+') { self.constant() } else { Ok(()) }
    }

    /// Reads `($name)`, as llc 14 writes a name that starts with `$`.
    pub(super) fn parenthesized_name(&mut self) -> Option<Span> {
        let (text, open) = (self.text, self.peek().0);
        let end = text[open..].starts_with(b"($").then(|| lex::loose_name(text, open + 1))?;
        (lex::byte(text, end) == b')').then(|| {
            let whole = self.take(open, end + 1);
            self.slip(whole, SyntaxErrorKind::ParenthesizedName);
            Span::new(open + 1, end)
        })
    }

    pub(super) fn initializer(&mut self) -> Parsed<Initializer> {
        // For each open brace, how many items it has so far.
        let (mut found, mut open) = (Initializer::default(), Vec::<u32>::new());
        loop {
            open.last_mut().into_iter().for_each(|items| *items += 1);
            let outer = open.len();
            while self.eat(b'{') {
                open.push(u32::from(self.peek().1 != b'}'));
            }
            if open.len() == outer || self.peek().1 != b'}' {
                self.initial_value(&mut found)?;
                found.least_depth = Some(found.least_depth.map_or(open.len(), |least| least.min(open.len())));
            }
            while let Some(items) = open.pop_if(|_| self.eat(b'}')) {
                found.lengths.resize(found.lengths.len().max(open.len() + 1), (u32::MAX, 0));
                let (fewest, most) = &mut found.lengths[open.len()];
                (*fewest, *most) = (items.min(*fewest), items.max(*most));
            }
            if open.is_empty() {
                return Ok(found);
            }
            self.expect(b',', "`,` or `}`")?;
        }
    }

    fn initial_value(&mut self, found: &mut Initializer) -> Parsed<()> {
        let (text, start) = (self.text, self.peek().0);
        let word = Span::new(start, lex::word(text, start));
        let after = lex::trivia(text, word.end());
        match (word.of(text), lex::byte(text, after)) {
            // `filter_mode = nearest` sets a sampler's field.
            ([b'a'..=b'z', ..], b'=') => {
                self.seek(after + 1);
                self.whole_name().map(drop)
            }
            ([b'0', b'x' | b'X', ..], b'(') => {
                found.mask.get_or_insert(word);
                self.seek(after + 1);
                self.address_or_constant(found, true)?;
                self.expect(b')', "`)`")
            }
            _ => self.address_or_constant(found, false),
        }
    }

    fn address_or_constant(&mut self, found: &mut Initializer, is_masked: bool) -> Parsed<()> {
        let (text, start) = (self.text, self.peek().0);
        let end = lex::word(text, start);
        if &text[start..end] == b"generic" && lex::byte(text, lex::trivia(text, end)) == b'(' {
            self.seek(lex::trivia(text, end) + 1);
            found.names.push((self.parenthesized_name().map_or_else(|| self.operand_name(), Ok)?, true));
            self.expect(b')', "`)`")?;
        } else if let Some(name) = self.parenthesized_name() {
            found.names.push((name, is_masked));
        } else if self.is_at_name() {
            found.names.push((self.operand_name()?, is_masked));
        } else {
            self.constant()?;
            let constant = Span::new(start, self.at);
            match Literal::of(constant.of(text)) {
                Literal::Integer(_) => _ = found.integer.get_or_insert(constant),
                Literal::Single | Literal::Double => _ = found.float.get_or_insert(constant),
                Literal::Mismatched => {
                    let problem = SyntaxErrorKind::Expected("only floats or only integers in one expression");
                    return Err(SyntaxError { span: constant, kind: problem });
                }
                Literal::TooLarge | Literal::Mixed => {}
            }
            return Ok(());
        }
        if !is_masked && &text[start..end] != b"WARP_SZ" {
            found.address.get_or_insert(Span::new(start, self.at));
        }
        self.added_offset()
    }
}
