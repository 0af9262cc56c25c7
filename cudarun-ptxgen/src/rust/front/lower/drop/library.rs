//! The library gives the results that `core` does, but need not drop what it holds at the same moments. So only the
//! functions that are known to do so may own a value that needs dropping.

use crate::rust::front::lower::{Flow, Lowerer};
use crate::rust::front::names::Owner;
use crate::rust::front::ty::{Con, RoutineId, Ty};

/// The modules of `corelib` in which each function does.
const MODULES: &str = "array boolean cell cmp convert mem option ptr result tuple";

/// The iterators whose members do.
const ITERATORS: &str = "Cloned Enumerate Filter FilterMap Inspect IntoIter Map Rev Skip Take";

/// The members of the iterators' traits and of slices that do, and the functions that those call.
const FUNCTIONS: &str = "advance advance_back all any count enumerate filter filter_map find find_map fold fold_until \
    for_each inspect into_iter join last map max max_by min min_by next next_back nth position \
    product reduce rev rfind rfold rfold_until skip split stop_at sum swap take try_fold \
    try_for_each walk walk_back";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name)
}

impl Lowerer<'_> {
    fn has_owning_closure(&mut self, ty: &Ty) -> Flow<bool> {
        if matches!(ty.con, Con::Closure(..)) {
            return self.needs_drop(ty);
        }
        ty.args().iter().try_fold(false, |found, arg| Ok(found || self.has_owning_closure(arg)?))
    }

    /// `core`'s iterators hand their closures on in other ways than ours do.
    fn is_exact(&self, id: RoutineId, has_closure: bool) -> bool {
        let it = self.items.routine(id);
        let own_type = match it.owner {
            Owner::Impl(of) => self
                .types
                .impl_env(of)
                .ok()
                .and_then(|env| self.items.known_name(env.self_ty.as_ref()?)),
            _ => None,
        };
        let mut path: Vec<_> = self
            .items
            .ancestors(it.scope)
            .filter_map(|id| self.items.scope(id).name.as_deref())
            .collect();
        path.reverse();
        let [_, "corelib", module, ..] = path[..] else { return false };
        match (own_type.as_deref(), &*it.ast.name) {
            (Some("IntoIter"), "clone") => false,
            _ if lists(MODULES, module) => true,
            _ if has_closure => false,
            (Some(name), _) if lists(ITERATORS, name) => true,
            (None | Some("Methods" | "Option" | "Result"), name) => lists(FUNCTIONS, name),
            _ => false,
        }
    }

    /// Refuses to have the current function own a `ty`, if it is one of the others.
    pub(super) fn check_library(&mut self, ty: &Ty) -> Flow<()> {
        let routine = |callee: &Ty| match callee.con {
            Con::Routine(id) => Some(id),
            Con::Closure(body, _) => Some(RoutineId(body.0)),
            _ => None,
        };
        let callee = self.frame().callee.clone();
        let Some(id) =
            routine(&callee).filter(|&id| self.items.is_library(self.items.routine(id).scope))
        else {
            return Ok(());
        };
        let has_closure = self.has_owning_closure(ty)?;
        if self.is_exact(id, has_closure) {
            return Ok(());
        }
        let called = self
            .frames
            .iter()
            .rev()
            .take_while(|it| it.is_library)
            .last()
            .and_then(|it| routine(&it.callee));
        self.fail(format!(
            "a kernel cannot give `{}` a `{}` here, as it might be dropped at another moment than on the host\n\
             help: pass references, as from `iter()`, or write a loop",
            self.items.routine(called.unwrap_or(id)).ast.name,
            self.types.show(ty)
        ))
    }
}
