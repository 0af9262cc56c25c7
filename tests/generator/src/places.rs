//! Variables, fields and elements, to read or to assign.

use crate::scope::{Generator, Typed, Variable};
use crate::types::{Type, USIZE};

pub struct Place {
    pub text: String,
    pub ty: Type,
    pub root: Variable,
}

impl Generator {
    /// A place of a wanted type, in a variable that is allowed.
    pub fn place(
        &mut self,
        is_allowed: impl Fn(&Variable) -> bool,
        is_wanted: impl Fn(&Type) -> bool,
        depth: usize,
    ) -> Option<Place> {
        let is_wanted = |ty: &Type| is_wanted(ty) && !matches!(ty, Type::Slice(_));
        let root = self.variable(|it| is_allowed(it) && it.ty.leads_to(&is_wanted))?;
        let (mut text, mut ty) = (root.name.clone(), root.ty.clone());
        loop {
            let has_inner = ty.parts().iter().any(|part| part.leads_to(&is_wanted));
            if is_wanted(&ty) && (!has_inner || self.chance(30)) {
                break;
            }
            if let Some(element) = ty.element() {
                let index = self.index(&text, &ty, depth);
                (text, ty) = (format!("{text}[{index}]"), element.clone());
            } else {
                let mut fields = ty.fields();
                fields.retain(|(_, field)| field.leads_to(&is_wanted));
                let (name, field) = self.pick(&fields);
                (text, ty) = (format!("{text}.{name}"), field.clone());
            }
        }
        Some(Place { text: if text == root.name { root.value() } else { text }, ty, root })
    }

    /// An index into `list`, which is in range unless the program dares or the list is empty.
    pub fn index(&mut self, list: &str, ty: &Type, depth: usize) -> String {
        let own = self.variable(|it| it.indexes.as_deref() == Some(list));
        let counter = own.clone().or_else(|| self.variable(|it| it.indexes.is_some()));
        let len = match ty {
            Type::Array(_, len) => len.to_string(),
            _ => format!("{list}.len()"),
        };
        if self.dares() {
            // Near misses are what an analysis of ranges would get wrong.
            let forms = ["@", "@ + 1", "@ - 1", "2 * @", "@ * 2 + 1", "@ + $n", "# - @", "@ >> 1"];
            let free =
                ["$K % (# + 1)", "$K.min(#)", "$K & 15", "$I as u8 as usize / 16", "$K", "$n"];
            let form = match counter.filter(|_| self.chance(75)) {
                Some(counter) => self.pick(&forms).replace('@', &counter.name),
                None => self.pick(&free).into(),
            };
            return self.fill(&form.replace('#', &len), &USIZE, Typed::ByContext, depth);
        }
        let form = match (own, counter, ty) {
            (Some(own), ..) if self.chance(90) => {
                self.pick(&["@", "@", "@", "@ / 2", "# - 1 - @"]).replace('@', &own.name)
            }
            (_, Some(counter), _) if self.chance(60) => format!("{} % #", counter.name),
            (.., Type::Array(_, len)) if depth == 0 || self.chance(60) => {
                self.below(*len).to_string()
            }
            _ if depth == 0 => self.pick(&["0", "# - 1", "# / 2"]).into(),
            _ => self.pick(&["$K % #", "$K.min(# - 1)", "$K & (# - 1)"]).into(),
        };
        self.fill(&form.replace('#', &len), &USIZE, Typed::ByContext, depth)
    }

    /// A variable that is a slice or an array.
    pub fn list(
        &mut self,
        is_wanted: impl Fn(&Variable, &Type) -> bool,
    ) -> Option<(Variable, Type)> {
        let list = self.variable(|it| it.ty.element().is_some_and(|inner| is_wanted(it, inner)))?;
        let element = list.ty.element()?.clone();
        Some((list, element))
    }
}
