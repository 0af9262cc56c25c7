//! Builds a module from one or more PTX texts.

use std::collections::HashMap;
use std::sync::Arc;

use cudarun_ptx::{self as ptx, Linkage};

use super::variables::Storage;
use super::{Module, Symbol, Symbols, invalid};
use crate::Model;
use crate::decode::{self, ModuleBuilder};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::Heap;

impl Module {
    /// Decodes `texts`, in which an `.extern` name may be defined by any of them.
    pub fn link(texts: &[&str], heap: &Arc<Heap>, model: Model) -> Result<Self> {
        let may_have_wgmma = texts.iter().any(|text| text.contains("wgmma"));
        let may_have_ranks =
            texts.iter().any(|text| text.contains("mapa.") || text.contains("getctarank."));
        let texts = texts.iter().map(|text| parse(text, model)).collect::<Result<Vec<_>>>()?;
        let mut storage = Storage::new(heap);
        let (mut symbols, mut kernels) = (Symbols::default(), HashMap::new());
        let (mut function_count, mut variables) = (0, Vec::new());

        for (index, text) in texts.iter().enumerate() {
            let mut define = |name, linkage, symbol, line| {
                let is_new = symbols.define(index, name, linkage, symbol);
                is_new
                    .then_some(())
                    .ok_or_else(|| invalid(line, format!("`{name}` is defined twice")))
            };
            for function in &text.functions {
                let (name, line) = (function.name, function.position.line);
                if function.body.is_none() {
                    define(name, Linkage::Extern, Symbol::provided(name), line)?;
                    continue;
                }
                define(name, function.linkage, Symbol::Function(function_count), line)?;
                if function.is_kernel {
                    kernels.entry(name.to_owned()).or_insert_with(|| function_count);
                }
                function_count += 1;
            }
            for variable in &text.variables {
                let symbol = storage.place(variable)?;
                // Each text's `extern` shared array is its own name for the dynamic memory.
                let is_own = matches!(symbol, Symbol::DynamicShared);
                let linkage = if is_own { Linkage::Internal } else { variable.linkage };
                define(variable.name, linkage, symbol, variable.position.line)?;
                variables.push((index, variable, symbol));
            }
        }
        for (index, text) in texts.iter().enumerate() {
            for alias in &text.aliases {
                let target = symbols.find(index, alias.target).unwrap_or(Symbol::Missing);
                symbols.define(index, alias.name, Linkage::Weak, target);
            }
        }
        for (index, variable, symbol) in variables {
            storage.initialise(variable, symbol, &|name| symbols.find(index, name))?;
        }

        let mut builder = ModuleBuilder::new(symbols, storage, model);
        (builder.may_have_wgmma, builder.may_have_ranks) = (may_have_wgmma, may_have_ranks);
        let mut functions = Vec::with_capacity(function_count);
        for (index, text) in texts.iter().enumerate() {
            builder.begin_text(&text.files);
            for function in &text.functions {
                if let Some(body) = &function.body {
                    let statements = body.statements().map_err(unreadable)?;
                    functions.push(decode::function(
                        &mut builder,
                        (index, text.header),
                        function,
                        &statements,
                    )?);
                }
            }
        }
        let ModuleBuilder { mut code, storage, .. } = builder;
        code.instructions.shrink_to_fit();
        let Storage { shared, dynamic_align, pointed_at, variables, .. } = storage;
        Ok(Self {
            code,
            texts: Vec::new(),
            functions,
            kernels,
            shared,
            dynamic_align,
            pointed_at,
            variables,
        })
    }
}

fn parse(text: &str, model: Model) -> Result<ptx::Module<'_>> {
    let module = ptx::Module::parse(text).map_err(unreadable)?;
    if module.header.address_bits != 64 {
        let message = "the PTX has 32-bit addresses; build it for 64 bits, with `.address_size 64`";
        return Err(Error::new(ErrorKind::InvalidModule, message));
    }
    decode::check_header(module.header)
        .map_err(|flaw| Error::new(ErrorKind::InvalidModule, flaw))?;
    let (target, (major, minor)) = (module.header.target, model.capability);
    if !model.runs_any_target && !target.runs_on(model.capability) {
        let message = format!(
            "the PTX is for {target}, and the emulator poses as sm_{major}{minor}; build it for that \
             architecture or an older one"
        );
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(module)
}

pub(super) fn unreadable(error: ptx::Error) -> Error {
    invalid(error.position.line, error.message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Kernel;

    fn link(heap: &Arc<Heap>, bodies: &[&str]) -> Result<Arc<Module>> {
        let text = |body| format!(".version 7.4\n.target sm_70\n.address_size 64\n{body}");
        let texts: Vec<_> = bodies.iter().map(text).collect();
        Module::link(&texts.iter().map(String::as_str).collect::<Vec<_>>(), heap, Model::DEFAULT)
            .map(Arc::new)
    }

    const CALLER: &str =
        ".extern .func far(); .func near() { ret; } .entry k() { call far; call near; }";

    #[test]
    fn externs_reach_other_texts_and_internal_names_do_not() -> Result<()> {
        let heap = Arc::new(Heap::new(1000, true));
        assert!(Kernel::new(&link(&heap, &[CALLER])?, "k")?.refusal.is_some());

        let weak = ".weak .func far() { trap; } .func near() { trap; }";
        let kernel =
            Kernel::new(&link(&heap, &[weak, CALLER, ".visible .func far() { ret; }"])?, "k")?;
        assert!(kernel.refusal.is_none());
        assert_eq!(kernel.reachable, [2, 3, 4].into());
        Ok(())
    }

    #[test]
    fn variables_last_as_long_as_their_module() -> Result<()> {
        let heap = Arc::new(Heap::new(1000, true));
        let variable = ".visible .global .b8 table[300];";
        let module = link(&heap, &[variable])?;
        assert!(link(&heap, &[variable, variable]).is_err());
        assert_eq!(heap.space().0, 700);
        drop(module);
        assert_eq!(heap.space().0, 1000);
        Ok(())
    }
}
