//! The block that a kernel's conditions ask for.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Expr};

use super::{Conditions, bare};
use crate::spell;

impl Conditions<'_> {
    /// The extents that a condition such as `block.x == 256` fixes, so that `over` can meet it; else 0.
    pub fn fixed_block(&self) -> [TokenStream; 3] {
        let mut extents = [quote!(0), quote!(0), quote!(0)];
        let mut conditions: Vec<&Expr> = self.all.iter().collect();
        while let Some(condition) = conditions.pop() {
            let Expr::Binary(binary) = bare(condition) else { continue };
            let (left, right) = (&*binary.left, &*binary.right);
            match binary.op {
                BinOp::And(_) => conditions.extend([left, right]),
                BinOp::Eq(_) => {
                    for (field, value) in [(left, right), (right, left)] {
                        let axis = ["block.x", "block.y", "block.z"]
                            .iter()
                            .position(|name| *name == spell::expr(field));
                        let is_ours =
                            spell::free_names(field).iter().all(|name| self.is_launch_name(name));
                        if let Some(axis) = axis.filter(|_| is_ours && self.is_constant(value)) {
                            extents[axis] = quote!((#value) as ::core::primitive::u32);
                        }
                    }
                }
                _ => {}
            }
        }
        extents
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Lit(_) => true,
            Expr::Path(path) => (path.path.get_ident())
                .is_none_or(|name| !self.params.contains(&name) && !self.is_launch_name(name)),
            Expr::Cast(cast) => self.is_constant(&cast.expr),
            Expr::Binary(binary) => {
                self.is_constant(&binary.left) && self.is_constant(&binary.right)
            }
            _ => false,
        }
    }
}
