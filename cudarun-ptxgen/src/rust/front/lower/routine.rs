//! A routine's entry: a function of the library that a shader calls, and that is not inlined.

use super::{Constants, Flow, Lowerer, Settings, Stop};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::infer::Bodies;
use crate::rust::front::ty::Con;
use crate::rust::ir::{End, Function, Kind, Param, Region, Type};

/// The function at that path in `routines`. It takes numbers, and then the address to which it stores its result.
pub fn routine(bodies: &Bodies, name: &str) -> Result<Function> {
    let path: Vec<_> = ["routines"].into_iter().chain(name.split("::")).collect();
    let id = bodies.types.items.known_function(&path[..path.len() - 1], path[path.len() - 1])?;
    let (signature, constants) = (bodies.types.signature(id)?, Constants::default());
    let settings = Settings { is_constant: false, ..Settings::CONSTANT };
    let mut lowerer = Lowerer::new(bodies, &constants, settings, Pos::NONE);
    let mut lower = || -> Flow<()> {
        let args = signature.params.iter().map(|ty| lowerer.by_value(ty)).collect::<Flow<_>>()?;
        let value = lowerer.call(&Con::Routine(id).into(), args)?[0];
        let cell = lowerer.layout(&signature.output)?.cells[0].1;
        let size = cell.size();
        let pointer = |reg| Param::Pointer { reg, size, align: size, is_mutable: true };
        let at = lowerer.receive(Type::Ptr, pointer);
        lowerer.push(Kind::Store { cell, at, value });
        Ok(())
    };
    lower().map_err(|stop| match stop {
        Stop::Failed(error) => error,
        Stop::Diverged => Error::new(Pos::NONE, "it never returns"),
    })?;
    Ok(Function { body: Region { nodes: lowerer.nodes, end: End::Return }, ..lowerer.function })
}
