//! `str` and `char`.
//!
//! A `&str` is an address, a length and an *origin*: which literal it is a part of, and where in that it starts. A
//! message hands the host only the origin and the length, and the passes remove whichever of the three is not used.

use std::cell::RefCell;
use std::collections::HashMap;

use cudarun_ptx::panic_print::text::{LITERAL_SHIFT, MAX_BYTES, START_SHIFT};

use super::{Flow, Lowerer, Values};
use crate::rust::front::ast::Name;
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::ty::Con;
use crate::rust::ir::{Binary, Op, Value};

/// The origin of a string that is no part of a literal.
const MADE: u64 = 1 << 63;

thread_local!(static TABLES: RefCell<HashMap<String, Vec<u32>>> = RefCell::default());

#[derive(Default)]
pub struct Texts {
    /// Whether some string has the origin [`MADE`].
    pub are_made: bool,
    /// A message whose string is not known to be a literal's.
    shown_at: Option<Pos>,
}

impl Texts {
    pub fn check(&self) -> Result<()> {
        let why = "a kernel can show only string literals and their parts, and this may be a string that it has made from bytes\n\
            help: show its characters or its bytes one by one";
        self.shown_at.filter(|_| self.are_made).map_or(Ok(()), |pos| Err(Error::new(pos, why)))
    }
}

fn characters() -> impl Iterator<Item = char> {
    '\0'..=char::MAX
}

/// The code points at which a property starts or stops to hold.
fn edges(holds: fn(char) -> bool) -> Vec<u32> {
    let mut held = false;
    characters()
        .filter(|&it| std::mem::replace(&mut held, holds(it)) != held)
        .map(u32::from)
        .collect()
}

/// Four words for each character that changes: itself, and what it becomes, with zeros after that.
fn changes<I: Iterator<Item = char>>(map: fn(char) -> I) -> Vec<u32> {
    let row = |it| [it].into_iter().chain(map(it)).chain(['\0'; 2]).take(4).map(u32::from);
    characters().filter(|&it| map(it).ne([it])).flat_map(row).collect()
}

impl Lowerer<'_> {
    pub(super) fn text(&mut self, text: &Name) -> Values {
        let mut texts = self.constants.texts.borrow_mut();
        let index = texts.iter().position(|known| known == text).unwrap_or_else(|| {
            texts.push(text.clone());
            texts.len() - 1
        });
        let origin = if text.len() > MAX_BYTES {
            self.made()
        } else {
            Value::i64((index as u64) << LITERAL_SHIFT)
        };
        vec![self.table_of(text.as_bytes().into(), 1), Value::i64(text.len() as u64), origin]
    }

    fn made(&mut self) -> Value {
        self.texts.are_made = true;
        Value::i64(MADE)
    }

    /// What tells the host of a `&str`.
    pub(super) fn shown_text(&mut self, text: &[Value]) -> Value {
        if text[2].bits().is_none_or(|origin| origin >= MADE) {
            self.texts.shown_at.get_or_insert(self.pos);
        }
        self.op2(Binary::Or, text[2], text[1])
    }

    /// Unicode's tables come from the `core` that this compiler runs on, which is the host's.
    pub(super) fn text_intrinsic(&mut self, name: &str, a: &[Value]) -> Flow<Values> {
        let (search, row, make): (_, _, fn() -> Vec<u32>) = match name {
            "text_bytes" | "text_bytes_mut" => return Ok(a[..2].to_vec()),
            "text_of" | "text_of_mut" => return Ok(vec![a[0], a[1], self.made()]),
            "text_part" => {
                let skipped = self.op2(Binary::Shl, a[3], Value::i32(START_SHIFT));
                return Ok(vec![
                    self.op(Op::Offset(a[0], a[3])),
                    a[4],
                    self.op2(Binary::Add, a[2], skipped),
                ]);
            }
            "char_of" => return Ok(a.to_vec()),
            "char_is_alphabetic" => ("is_inside", 1, || edges(char::is_alphabetic)),
            "char_is_lowercase" => ("is_inside", 1, || edges(char::is_lowercase)),
            "char_is_uppercase" => ("is_inside", 1, || edges(char::is_uppercase)),
            "char_is_numeric" => ("is_inside", 1, || edges(char::is_numeric)),
            "char_is_printable" => ("is_inside", 1, || edges(|it| it.escape_debug().len() == 1)),
            "char_to_lowercase" => ("changed", 4, || changes(char::to_lowercase)),
            "char_to_uppercase" => ("changed", 4, || changes(char::to_uppercase)),
            _ => return self.fail(format!("cudarun has no intrinsic `{name}`")),
        };
        // Each takes a walk over all of Unicode.
        let words =
            TABLES.with_borrow_mut(|tables| tables.entry(name.into()).or_insert_with(make).clone());
        let table = self.table_of(words.iter().flat_map(|word| word.to_le_bytes()).collect(), 4);
        let search = self.items.known_function(&["corelib", "char", "unicode"], search)?;
        self.call(
            &Con::Routine(search).into(),
            vec![a.to_vec(), vec![table, Value::i64(words.len() as u64 / row)]],
        )
    }
}
