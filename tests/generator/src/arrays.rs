//! Arrays that are passed and iterated by value. The compiler drops the copies that this means, which is wrong if
//! either side changes afterwards.

use crate::loops::LONGEST;
use crate::scope::Typed::{ByContext, ByItself};
use crate::scope::{Generator, Variable};
use crate::types::{Type, USIZE};

/// `@` is an array, and `~` one of the same type. These know their length, and can be run from both ends.
const SOURCES: &str = "@.into_iter(); @.into_iter(); @.into_iter().rev(); @.into_iter().skip($n % 3); \
    @.into_iter().step_by(2).rev(); @.into_iter().take($Z & 15); @.map(|it| it).into_iter(); \
    (if $B { @ } else { ~ }).into_iter(); ({ let mut all = @.into_iter();all.next();all.nth_back($Z & 1);all }); \
    @.into_iter().zip(~).enumerate().map(|(at, (one, other))| [one, other][at & 1])";

const LONGER_SOURCES: &str = "@; @; @; @; @.into_iter().chain(~); [@, ~].into_iter().flatten(); \
    [@, ~].into_iter().flat_map(|row| row.into_iter().rev()); [@, ~].into_iter().flatten().rev(); \
    @.into_iter().zip(~).flat_map(|(one, other)| [other, one]); @.into_iter().filter(|_| $B)";

/// Rounds of a hash over the words `@`, of which there are `~`.
const ROUNDS: &str = "for i in 0..2 * ~usize { @[i % ~] += @[(i + 1) % ~].rotate_left(7) ^ @[(i + $n) % ~] }; \
    for _ in 0..$Z % 4 { for i in 1..~ { @[i] ^= @[i - 1] + $K }\n@.rotate_left(1) }; \
    for round in 0..3 { let old = @;for i in 0..~ { @[(i * 3 + round) % ~] = old[i] + old[~ - 1 - i] } }; \
    for (i, j) in [(0, ~ - 1), (~ / 2, 0), ($n % ~, $n % ~)] { @[i] += @[j];@[j] = (@[j] ^ @[i]).rotate_right(3) }; \
    for i in 0..$Z % 40 { @[i % ~] -= @[(i + $n) % ~] >> 1 }; \
    for _ in 0..$n { @ = @.map(|it| it * 5 + @[0]);let at = $Z % ~;@.swap(0, at) }; \
    for _ in 0..$Z % 3 { @ = core::array::from_fn(|i| @[(i + 1) % ~] - @[i]) }";

impl Generator {
    /// An expression for an array, typed by itself.
    pub fn array(&mut self, element: &Type, len: usize) -> String {
        let ty = Type::Array(element.clone().into(), len);
        if let Some(place) = self.place(|_| true, |it| *it == ty, 1).filter(|_| self.chance(80)) {
            return place.text;
        }
        self.purely(|this| {
            let (index, list) = (this.declare(&USIZE), this.list(|_, it| it == element));
            let value = match list {
                Some((Variable { name, .. }, _)) if this.chance(70) => {
                    format!("{name}[({index} + {}) % {name}.len()]", this.below(9))
                }
                _ if element.is_number() => {
                    this.fill(&format!("$K * 3 as # + {index} as #"), element, ByItself, 1)
                }
                _ if element.is_half() => this.fill(
                    &format!("#::from_f32($F as f32 * 0.37 + {index} as f32)"),
                    element,
                    ByItself,
                    1,
                ),
                _ => this.expression(element, ByItself, 1),
            };
            format!("core::array::from_fn::<{element}, {len}, _>(|{index}| {value})")
        })
    }

    /// Declares one that can be changed.
    fn own_array(&mut self, element: &Type, len: usize) -> (String, String) {
        let value = self.array(element, len);
        let name = self.declare(&Type::Array(element.clone().into(), len));
        self.newest().is_mutable = true;
        (format!("let mut {name} = {value};\n"), name)
    }

    pub fn by_value(&mut self, depth: usize) -> Option<String> {
        let element = if self.chance(25) { self.any_type(1) } else { self.scalar(|_| true) };
        let len = self.pick(&[1, 2, 3, 4, 4, 5, 8, 16, 33, 130]);
        let trips = Some(self.scope.trips / (2 * len)).filter(|&it| it > 0)?;
        let [(first, one), (second, other)] = [(); 2].map(|()| self.own_array(&element, len));
        let label = self.name("'l");
        let block = self.block(depth, |this| {
            let templates = if this.chance(50) { SOURCES } else { LONGER_SOURCES };
            let source = this.one_of(templates).replace('@', &one).replace('~', &other);
            // A closure must not borrow what the body changes.
            let source = source.replace("|_|", "move |_|");
            let mut source = this.purely(|this| {
                this.scope.variables.retain(|it| !it.is_reference);
                this.fill(&source, &element, ByItself, 1)
            });
            let change = this.fill(&format!("{one}[$Z % {len}] = $T;\n"), &element, ByContext, 1);
            let mut pattern = this.declare(&element);
            if this.chance(30) {
                pattern = format!("({pattern}, {})", this.declare(&element));
                source = format!("core::iter::zip({source}, {other})");
            }
            if this.chance(30) {
                pattern = format!("({}, {pattern})", this.declare(&USIZE));
                source = format!("{source}.into_iter().enumerate()");
            }
            this.scope.trips = trips;
            this.scope.labels.push(label.clone());
            let change = if this.chance(40) { change.as_str() } else { "" };
            format!("{label}: for {pattern} in {source} {{\n{change}")
        });
        Some(first + &second + &block)
    }

    pub fn hash_rounds(&mut self) -> Option<String> {
        let (word, len) = (self.scalar(Type::is_integer), self.pick(&[2, 4, 5, 8, 16]));
        (self.scope.trips >= LONGEST).then(|| {
            let (text, name) = self.own_array(&word, len);
            let rounds = self.one_of(ROUNDS).replace('@', &name).replace('~', &len.to_string());
            text + &self.purely(|this| this.fill(&rounds, &word, ByItself, 1))
        })
    }

    /// An optional slice, which is used through each of its spellings.
    pub fn optional_slice(&mut self, depth: usize) -> Option<String> {
        let (list, element) = self.list(|it, _| it.is_mutable)?;
        let (name, slice) = (self.name("o"), Type::Slice(element.into()));
        let form = self.one_of(
            "if $B { Some(&mut @[..]) } else { None }; $B.then_some(&mut @[..]); @.get_mut(..$Z % 24 + 1)",
        );
        // The condition is worked out before the borrow begins.
        let value = self.purely(|this| {
            this.lend(&list.name, true);
            this.fill(&form.replace('@', &list.name), &USIZE, ByItself, 2)
        });
        let mut text = format!("{{\nlet mut {name}: Option<&mut {slice}> = {value};\n");
        for _ in 0..=self.below(2) {
            let (view, is_mutable) = self.pick(&[
                ("@.as_ref()", false),
                ("&@", false),
                ("@.as_ref().filter(|it| it.len() > 2)", false),
                ("@.as_mut()", true),
                ("&mut @", true),
                ("@.take()", true),
            ]);
            let own = self.name("r");
            text += &self.block(depth, |this| {
                this.lend(&list.name, true);
                this.scope.variables.push(Variable::reference(&own, slice.clone(), is_mutable));
                format!("if let Some({own}) = {}", view.replace('@', &name))
            });
            text.push('\n');
        }
        Some(text + "}")
    }
}
