//! `wgmma` and `setmaxnreg`.

use cudarun_ptx::Operand;

use crate::decode::matrix::Family;
use crate::decode::modifiers::{Class, Type};
use crate::decode::{DecodeError, Decoded, Decoder, require};
use crate::float::dot::Dot;
use crate::float::tensor::Element;
use crate::program::asynchronous::{Async, Matrix, Product, WarpgroupAction as Action};
use crate::program::collective::{Collective, CollectiveKind};
use crate::program::op::{Op, Source};

impl Decoder<'_, '_> {
    pub(in crate::decode) fn wgmma(&mut self) -> Decoded {
        require(self.take("sync") && self.take("aligned"))?;
        self.function.has_wgmma = true;
        let meeting = Collective {
            kind: CollectiveKind::Sync,
            members: Some(Source::constant(u32::MAX.into())),
            rendezvous: self.rendezvous(true),
            from: [Source::ZERO; 3],
            to: None,
            predicate: None,
        };
        self.emit(Op::Collective(Box::new(meeting)));
        let action = match self.take_any(&["fence", "commit_group", "wait_group", "mma_async"]) {
            Some(0) => Action::Fence,
            Some(1) => Action::Commit,
            Some(2) => Action::Wait(self.groups_left()?),
            Some(_) if !self.modifiers.contains(&"sp") => {
                Action::Multiply(self.warpgroup_product()?)
            }
            _ => return Err(DecodeError::Form),
        };
        self.emit_async(Async::Warpgroup(action))
    }

    /// The emulator's threads have all the registers that they ask for.
    pub(in crate::decode) fn setmaxnreg(&mut self) -> Decoded {
        let [count] = self.exactly()?;
        let is_valid = |count| (24..=256).contains(&count) && count % 8 == 0;
        self.literal(count, "a multiple of 8 from 24 to 256", is_valid)?;
        self.modifiers.clear();
        Ok(())
    }

    fn warpgroup_product(&mut self) -> Decoded<Product> {
        let saturates = self.take("satfinite");
        // A product of bits counts those that both sides have, as a product of numbers does.
        self.modifiers.retain(|name| !matches!(*name, "and" | "popc"));
        let (elements, shape): (Vec<_>, Vec<_>) =
            self.modifiers.drain(..).partition(|name| Element::parse(name).is_some());
        let elements: Vec<_> = elements.into_iter().filter_map(Element::parse).collect();
        let (&[sum, left, right], &[shape], [_, a, b, accumulates, literals @ ..]) =
            (&elements[..], &shape[..], self.operands)
        else {
            return Err(DecodeError::Form);
        };

        let (depth, is_float) = (256 / left.bits(), matches!(left, Element::Float(_)));
        let columns =
            shape.strip_prefix("m64n").and_then(|it| it.strip_suffix(&format!("k{depth}")));
        let step = |columns| if is_float || columns <= 32 { 8 } else { 16 };
        let columns = (columns.and_then(|it| it.parse::<usize>().ok()))
            .filter(|&it| (8..=256).contains(&it) && it % step(it) == 0)
            .ok_or_else(|| {
                self.refuse(format!(
                    "`wgmma` has no shape `.{shape}` for these types; use `.m64nNk{depth}`, where N \
                     is a multiple of {} up to 256",
                    step(256)
                ))
            })?;

        let is_described = !matches!(a, Operand::Vector(_));
        let (scales, transposes) = (if is_float { 2 } else { 0 }, 1 + usize::from(is_described));
        let transposes = if left.bits() == 16 { transposes } else { 0 };
        if literals.len() != scales + transposes {
            let (count, wanted) = (self.operands.len(), 4 + scales + transposes);
            return Err(
                self.refuse(format!("this `wgmma` has {count} operands, and takes {wanted}"))
            );
        }
        let (mut negated, mut transposed) = ([false; 2], [false; 2]);
        for (flag, scale) in negated.iter_mut().zip(&literals[..scales]) {
            *flag = self.literal(scale, "a scale of 1 or -1", |it| matches!(it, 1 | -1))? < 0;
        }
        for (flag, given) in transposed[2 - transposes..].iter_mut().zip(&literals[scales..]) {
            *flag = self.literal(given, "1 to transpose, or 0", |it| matches!(it, 0 | 1))? != 0;
        }
        let mut matrix = |index: usize, element, operand, is_described| {
            let sources = match is_described {
                true => vec![
                    self.verify_operand("u64", operand)
                        .and_then(|()| self.source(operand, Type::U64))?,
                ],
                false => self.vector_in(1, Type::new(Class::Bits, 32), 4)?,
            };
            Ok(Matrix {
                element,
                sources,
                is_negated: negated[index],
                is_transposed: transposed[index],
            })
        };
        let (a, b) = (matrix(0, left, a, is_described)?, matrix(1, right, b, true)?);
        let ty = Family::Mma.register_type(sum);
        let sums = self.vector_out(ty, columns * sum.bits() as usize / 64)?;
        let accumulates = self.source(accumulates, Type::PRED)?;
        let dot = Dot { factors: left, sum, saturates };
        Ok(Product { dot, sums, columns, a, b, accumulates, site: self.site() })
    }
}
