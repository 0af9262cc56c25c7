//! A kernel's parameters, put into random tuples, structs, enums, arrays and references.

use crate::scope::Generator;
use crate::types::Type;

/// One parameter, or several that are grouped.
#[derive(Default)]
struct Group {
    ty: String,
    /// What the host passes.
    value: String,
    /// What gives the kernel the names of its parts.
    pattern: String,
    has_buffers: bool,
    is_written: bool,
    /// Whether it has a reference to a group, which a slice from the host cannot hold.
    borrows: bool,
}

#[derive(Default)]
pub struct Grouping {
    /// The types, and a function `grouped` that launches the kernel on the flat arguments.
    pub items: String,
    pub params: String,
    /// The kernel's first statement.
    pub unpacking: String,
}

fn joined(groups: &[Group], each: impl Fn(usize, &Group) -> String) -> String {
    groups.iter().enumerate().map(|(index, it)| each(index, it) + ", ").collect()
}

impl Generator {
    pub fn grouping(&mut self, [a, b, x, y, s]: &[Type; 5]) -> Grouping {
        let leaf = |name: &str, ty: String| {
            let (has_buffers, is_written) = (ty.starts_with('&'), ty.starts_with("&'a mut"));
            // It is borrowed again, so that it can be taken from behind a reference.
            let pattern = if is_written { format!("&mut ref mut {name}") } else { name.into() };
            Group { ty, value: name.into(), pattern, has_buffers, is_written, borrows: false }
        };
        let mut groups = vec![
            leaf("a", format!("&'a [{a}]")),
            leaf("b", format!("&'a [{b}]")),
            leaf("x", format!("&'a mut [{x}]")),
            leaf("y", format!("&'a mut [{y}]")),
            leaf("s", s.to_string()),
            leaf("n", "usize".into()),
        ];
        let mut items = String::new();
        for number in 0..1 + self.below(5) {
            let count = 1 + self.below(groups.len().min(3));
            let parts: Vec<_> =
                (0..count).map(|_| groups.remove(self.below(groups.len()))).collect();
            let group = self.composite(&parts, number, &mut items);
            groups.push(self.wrapped(group));
        }
        let values = joined(&groups, |_, it| it.value.clone());
        items += &format!(
            "pub fn grouped(on: Launch<'_>, a: &Slice<{a}>, b: &Slice<{b}>, x: &mut Slice<{x}>, y: &mut Slice<{y}>, \
             s: {s}, n: usize, seen: &mut Slice<u64>) -> cudarun::Result<()> {{\nlaunch(on, {values}seen)\n}}\n"
        );
        let params =
            joined(&groups, |index, it| format!("group{index}: {}", it.ty.replace("'a", "'_")));
        let (patterns, names) = (
            joined(&groups, |_, it| it.pattern.clone()),
            joined(&groups, |index, _| format!("group{index}")),
        );
        let unpacking = format!("let ({patterns}true) = ({names}true) else {{ return }};\n");
        Grouping { items, params: params.trim_end_matches(", ").into(), unpacking }
    }

    /// A tuple, a struct or an enum. Its definition is added to `items`.
    fn composite(&mut self, parts: &[Group], number: usize, items: &mut String) -> Group {
        let has_buffers = parts.iter().any(|it| it.has_buffers);
        let (name, lifetime) = (
            format!("Group{number}"),
            if parts.iter().any(|it| it.ty.contains("'a")) { "<'a>" } else { "" },
        );
        let host = if has_buffers { format!("{name}Args") } else { name.clone() };
        let named = |each: fn(&Group) -> &str, lead: &str| {
            joined(parts, |at, it| format!("{lead}f{at}: {}", each(it)))
        };
        let listed = |each: fn(&Group) -> &str| joined(parts, |_, it| each(it).into());
        let [ty, value, pattern] = match self.below(4) {
            0 => [listed(|it| &it.ty), listed(|it| &it.value), listed(|it| &it.pattern)]
                .map(|it| format!("({it})")),
            1 => {
                let (fields, tag) = (listed(|it| &it.ty), self.pick(&["u8", "i16", "u64"]));
                *items += &format!(
                    "#[repr({tag})]\npub enum {name}{lifetime} {{ Idle(u8, f64), Busy({fields}) = 77, Off }}\n"
                );
                let (values, patterns) = (listed(|it| &it.value), listed(|it| &it.pattern));
                [
                    format!("{name}{lifetime}"),
                    format!("{host}::Busy({values})"),
                    format!("{name}::Busy({patterns})"),
                ]
            }
            _ => {
                let fields = named(|it| &it.ty, "pub ");
                *items += &format!("pub struct {name}{lifetime} {{ pub flag: bool, {fields}}}\n");
                let (values, patterns) = (named(|it| &it.value, ""), named(|it| &it.pattern, ""));
                [
                    format!("{name}{lifetime}"),
                    format!("{host} {{ flag: true, {values}}}"),
                    format!("{name} {{ flag: true, {patterns}}}"),
                ]
            }
        };
        let (is_written, borrows) =
            (parts.iter().any(|it| it.is_written), parts.iter().any(|it| it.borrows));
        Group { ty, value, pattern, has_buffers, is_written, borrows }
    }

    fn wrapped(&mut self, group: Group) -> Group {
        let (ty, other) = match self.below(7) {
            0 => ("Option<@>", "Some(@)"),
            1 => ("[@; 1]", "[@]"),
            2 | 3 if group.is_written => ("&'a mut @", "&mut @"),
            2 => ("&'a @", "&@"),
            3 | 4 if !group.is_written && !group.borrows => ("&'a [@]", "&[@]"),
            _ => return group,
        };
        Group {
            ty: ty.replace('@', &group.ty),
            value: other.replace('@', &group.value),
            pattern: other.replace('@', &group.pattern),
            borrows: group.borrows || ty.starts_with('&'),
            ..group
        }
    }
}
