//! Names that kernels cannot use, and what to say about each.

use std::rc::Rc;

use super::Def;
use crate::rust::front::ast::Name;

#[derive(PartialEq)]
pub enum Foreign {
    /// A path that leads out of our sight. It `is_standard` if it starts at a crate that the library stands for.
    Unseen { path: Vec<Name>, is_standard: bool },
    /// An item that we see and cannot compile, and why.
    Refused(Name),
}

/// What to write for a standard item that kernels lack.
fn in_place_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "sync" => {
            "use `atomic::add` and its kin on the elements of a `&mut [T]`, and `block::sync`"
        }
        _ => return None,
    })
}

impl Foreign {
    pub fn at(path: Vec<Name>, is_standard: bool) -> Def {
        Def::Foreign(Rc::new(Self::Unseen { path, is_standard }))
    }

    pub fn because(why: &str) -> Def {
        Def::Foreign(Rc::new(Self::Refused(why.into())))
    }

    /// What `rest` names inside it.
    pub(super) fn join(self: &Rc<Self>, rest: &[Name]) -> Def {
        match &**self {
            Self::Unseen { path, is_standard } => Self::at([path, rest].concat(), *is_standard),
            Self::Refused(_) => Def::Foreign(self.clone()),
        }
    }

    pub fn message(&self) -> String {
        let names = match self {
            Self::Unseen { path, .. } => path,
            Self::Refused(why) => return why.to_string(),
        };
        let allocates = |name: &Name| {
            ["Vec", "Box", "String", "Rc", "Arc", "VecDeque", "HashMap", "BTreeMap"]
                .contains(&&**name)
        };
        let path = names.join("::");
        match &*names[0] {
            _ if names.iter().any(allocates) => "a kernel cannot allocate\nhelp: use an array, `shared` memory or a buffer from the host".into(),
            "Buffer" | "Slice" | "DevicePtr" => format!("`{path}` is for the host\nhelp: take a `&[T]` or a `&mut [T]`, for which the launcher takes a buffer"),
            "f16" | "bf16" | "half" => format!("`{path}` needs cudarun's `half` feature\nhelp: turn it on in Cargo.toml"),
            "bytemuck" | "glam" | "num_complex" => format!("`{path}` needs cudarun's `{}` feature\nhelp: turn it on in Cargo.toml", names[0].replace('_', "-")),
            "core" | "std" | "cudarun" => {
                let help = names.iter().find_map(|name| in_place_of(name));
                format!("a kernel cannot use `{path}`\nhelp: {}", help.unwrap_or("the manual's page on the kernel language lists what it can"))
            }
            _ => format!(
                "a kernel cannot see `{path}`, which is defined or imported outside it, or made by a macro\nhelp: put it, or the `use` of \
                 a standard item, in one `#[kernels] mod` with the kernel; or name its `#[kernels]` module in `uses(..)`"
            ),
        }
    }
}
