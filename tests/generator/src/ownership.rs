//! Values with a `Drop`, which are moved about and left behind. Each drop changes a hash.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::Type;

const ITEMS: &str = "struct Token<'a>(&'a core::cell::Cell<u64>, u64);
impl Drop for Token<'_> { fn drop(&mut self) { self.0.set(self.0.get().wrapping_mul(1021) ^ self.1); } }
impl core::ops::Deref for Token<'_> { type Target = u64; fn deref(&self) -> &u64 { &self.1 } }
fn first<A, B>(a: A, _b: B) -> A { a }\n";

/// A variable that is a token, or a pair of them.
#[derive(Clone)]
struct Holder {
    name: String,
    /// Whether each token is certainly there.
    has: Vec<bool>,
    /// How many loops are around it. It cannot be moved from within more.
    loops: usize,
}

struct Writer<'g> {
    random: &'g mut Generator,
    holders: Vec<Holder>,
    /// The jumps that are allowed here.
    exits: Vec<String>,
    loops: usize,
    is_in_closure: bool,
}

impl Holder {
    fn place(&self, part: usize) -> String {
        if self.has.len() == 1 { self.name.clone() } else { format!("{}.{part}", self.name) }
    }
}

impl Generator {
    /// A statement that declares the hash.
    pub fn ownership(&mut self) -> String {
        let word = Type::Scalar("u64");
        let start = self.fill(
            "let p = ($I as u64 ^ 5).wrapping_mul(0x9e3779b97f4a7c15) >> 32;\n",
            &word,
            ByItself,
            2,
        );
        let mut writer = Writer {
            random: self,
            holders: Vec::new(),
            exits: Vec::new(),
            loops: 0,
            is_in_closure: false,
        };
        let code = writer.labelled(3);
        format!(
            "let {} = {{\n{ITEMS}{start}let t = &core::cell::Cell::new(p);\n{code}\nt.get()\n}};",
            self.declare(&word)
        )
    }
}

impl Writer<'_> {
    /// Code with a scope of its own. What it moves is gone after it.
    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let (outer, code) = (self.holders.len(), write(self));
        self.holders.truncate(outer);
        code
    }

    fn declare(&mut self, parts: usize, is_there: bool) -> String {
        let name = self.random.name("o");
        self.holders.push(Holder {
            name: name.clone(),
            has: vec![is_there; parts],
            loops: self.loops,
        });
        name
    }

    fn bit(&mut self) -> String {
        format!("p & {} == 0", 1u32 << self.random.below(32))
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.random.below(if depth == 0 { 1 } else { 5 }) {
            0 | 1 => self.bit(),
            2 | 3 => format!("(p >> *first({}, 0)) & 1 == 0", self.token(depth - 1)),
            _ => {
                let (left, sign) = (self.condition(depth - 1), self.random.one_of("&&; ||"));
                format!("({left} {sign} {})", self.scoped(|this| this.condition(depth - 1)))
            }
        }
    }

    /// Moves a token out of a variable, or else makes one.
    fn leaf(&mut self) -> String {
        let parts = self.holders.iter().enumerate().filter(|(_, it)| it.loops == self.loops);
        let parts = parts.flat_map(|(at, it)| {
            (0..it.has.len()).filter(|&part| it.has[part]).map(move |part| (at, part))
        });
        let parts: Vec<_> = parts.collect();
        match self.random.pick_any(&parts).filter(|_| self.random.chance(60)) {
            Some((at, part)) => {
                let holder = &mut self.holders[at];
                holder.has[part] = false;
                holder.place(part)
            }
            None => format!("Token(t, {})", 1 + self.random.below(31)),
        }
    }

    fn token(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf() };
        match self.random.below(12) {
            0 => format!("first({}, {})", self.token(depth), self.token(depth)),
            1 => format!("first({}, &first({}, 0))", self.token(depth), self.token(depth)),
            2 => format!("({}, {}).{}", self.token(depth), self.token(depth), self.random.below(2)),
            3 => self.scoped(|this| {
                format!("({{\n{}{}\n}})", this.statements(depth), this.token(depth))
            }),
            4 => {
                let (condition, then) =
                    (self.condition(depth), self.scoped(|this| this.token(depth)));
                format!(
                    "(if {condition} {{ {then} }} else {{ {} }})",
                    self.scoped(|this| this.token(depth))
                )
            }
            5 | 6 if !self.exits.is_empty() => {
                let (condition, exit) =
                    (self.bit() + " && " + &self.bit(), self.random.pick(&self.exits));
                format!("(if {condition} {{ {exit} }} else {{ {} }})", self.token(depth))
            }
            7 => {
                let (a, b, guard) = (self.token(depth), self.token(depth), self.bit());
                format!("(match ({a}, {b}) {{ (a, _) if {guard} => a, (_a, b) => b }})")
            }
            8 => format!("{}.unwrap_or({})", self.option(depth), self.token(depth)),
            9 => format!("({})()", self.closure(depth)),
            _ => self.leaf(),
        }
    }

    fn option(&mut self, depth: usize) -> String {
        format!("({}).then_some({})", self.bit(), self.token(depth))
    }

    fn closure(&mut self, depth: usize) -> String {
        let outer =
            (std::mem::take(&mut self.exits), std::mem::replace(&mut self.is_in_closure, true));
        let body = self.scoped(|this| this.token(depth));
        (self.exits, self.is_in_closure) = outer;
        format!("|| {body}")
    }

    fn statements(&mut self, depth: usize) -> String {
        (0..1 + self.random.below(2 + depth)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn block(&mut self, depth: usize) -> String {
        self.scoped(|this| format!("{{\n{}}}", this.statements(depth)))
    }

    /// Code in which these jumps are allowed too.
    fn with_exits(&mut self, exits: &[String], write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.exits.len();
        self.exits.extend_from_slice(exits);
        let code = self.scoped(write);
        self.exits.truncate(outer);
        code
    }

    fn labelled(&mut self, depth: usize) -> String {
        let label = self.random.name("'b");
        format!(
            "{label}: {};",
            self.with_exits(&[format!("break {label}")], |this| this.block(depth))
        )
    }

    fn repetition(&mut self, depth: usize) -> String {
        let (label, items) =
            (self.random.name("'l"), format!("[{}, {}]", self.token(depth), self.token(depth)));
        self.loops += 1;
        let body =
            self.with_exits(&[format!("break {label}"), format!("continue {label}")], |this| {
                let item = if this.random.chance(70) {
                    format!("mut {}", this.declare(1, true))
                } else {
                    "_".into()
                };
                format!("{item} in {items} {}", this.block(depth))
            });
        self.loops -= 1;
        format!("{label}: for {body}")
    }

    /// What it assigns is not counted as there, since a jump may have skipped it.
    fn assignment(&mut self, depth: usize) -> Option<String> {
        let at = self.random.below(self.holders.len().max(1));
        let holder = self.holders.get(at).filter(|_| !self.is_in_closure)?.clone();
        let value = self.token(depth);
        let (place, value) = match holder.has.len() {
            2 if self.random.chance(30) => {
                (holder.name, format!("({value}, {})", self.token(depth)))
            }
            len => (holder.place(self.random.below(len)), value),
        };
        Some(format!("{place} = {value};"))
    }

    fn statement(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.random.below(if depth == 0 { 9 } else { 17 }) {
            0 | 1 => {
                let value = self.token(depth);
                format!("let mut {} = {value};", self.declare(1, true))
            }
            2 => {
                let value = format!("({}, {})", self.token(inner), self.token(inner));
                match self.random.below(3) {
                    0 => format!("let (_, mut {}) = {value};", self.declare(1, true)),
                    _ => format!("let mut {} = {value};", self.declare(2, true)),
                }
            }
            3 => format!("let mut {}: Token<'_>;", self.declare(1, false)),
            4 | 5 => self.assignment(inner).unwrap_or_default(),
            6 => format!(
                "let _kept = (&first({}, 0), first({}, 0).1);",
                self.token(inner),
                self.token(inner)
            ),
            7 => format!("{};", self.token(depth)),
            8 => format!("{{ let f = {}; if {} {{ f(); }} }}", self.closure(inner), self.bit()),
            9 | 10 => format!(
                "if {} {} else {}",
                self.condition(depth),
                self.block(inner),
                self.block(inner)
            ),
            11 | 12 => {
                let subject = self.option(inner);
                let then = self.scoped(|this| {
                    let name = if this.random.chance(70) {
                        format!("mut {}", this.declare(1, true))
                    } else {
                        "_".into()
                    };
                    format!(
                        "if let Some({name}) = {subject} && {} {}",
                        this.condition(inner),
                        this.block(inner)
                    )
                });
                format!("{then} else {}", self.block(inner))
            }
            13 if !self.exits.is_empty() => {
                let (subject, exit) = (self.option(inner), self.random.pick(&self.exits));
                format!(
                    "let Some(mut {}) = {subject} else {{ Token(t, 32); {exit} }};",
                    self.declare(1, true)
                )
            }
            14 => self.repetition(inner),
            _ => self.labelled(inner),
        }
    }
}
