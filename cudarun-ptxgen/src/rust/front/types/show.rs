//! Types as text, for errors.

use super::Types;
use crate::rust::front::ty::{Con, Ty};

impl Types {
    pub fn show(&self, ty: &Ty) -> String {
        let args: Vec<String> = ty.args().iter().map(|arg| self.show(arg)).collect();
        let list = args.join(", ");
        match ty.con {
            Con::Prim(prim) => prim.name().into(),
            Con::Str => "str".into(),
            Con::Never => "!".into(),
            Con::Tuple => format!("({list}{})", if args.len() == 1 { "," } else { "" }),
            Con::Array | Con::Slice => format!("[{}]", args.join("; ")),
            Con::Ref(is_mutable) => format!("&{}{list}", if is_mutable { "mut " } else { "" }),
            Con::Pointer(is_mutable) => {
                format!("*{} {list}", if is_mutable { "mut" } else { "const" })
            }
            Con::Adt(id) if args.is_empty() => self.items.adt(id).ast.name.to_string(),
            Con::Adt(id) => format!("{}<{list}>", self.items.adt(id).ast.name),
            Con::Routine(_) | Con::Constructor(..) => "{function}".into(),
            Con::Closure(..) => "{closure}".into(),
            Con::FunctionPointer => format!("fn{} -> {}", args[0].replace(",)", ")"), args[1]),
            Con::Projection(of, index) => {
                format!("{}::{}", args[0], self.items.trait_(of).ast.types[index as usize].0)
            }
            Con::Value(value) => value.to_string(),
            Con::Opaque(_) => "impl ..".into(),
            Con::Unevaluated(_) | Con::Param(_) | Con::Var(_) | Con::Hole => "_".into(),
        }
    }
}
