//! `mbarrier`

use cudarun_ptx::Operand;

use crate::decode::modifiers::Type;
use crate::decode::{DecodeError, Decoded, Decoder, copy, require};
use crate::memory::address::Space;
use crate::program::asynchronous::{Arrival, Async, MbarrierAction as Action};
use crate::program::op::{Access, MemoryOrder, Propagation, Scope, Source};

impl Decoder<'_, '_> {
    pub(in crate::decode) fn mbarrier(&mut self) -> Decoded {
        require(self.take("b64") && !self.modifiers.is_empty())?;
        let space = self.space();
        let semantics = self.take_any(&["relaxed", "release", "acquire"]);
        if self.take_any(&["cta", "cluster"]).is_some() != semantics.is_some() {
            return Err(
                self.refuse("`mbarrier` takes both an order and a scope, or neither".into())
            );
        }
        let orders = semantics != Some(0);
        let names = ["arrive", "arrive_drop", "test_wait", "try_wait", "pending_count"];
        let name = self.take_any(&names).map_or("", |index| names[index]);

        let (address, action) = match (name, self.operands) {
            ("", [address]) if self.take("inval") => (address, Action::Invalidate),
            ("", [address, count]) => {
                let actions: [(_, fn(_) -> _); 3] = [
                    ("init", Action::Init),
                    ("expect_tx", Action::Expect),
                    ("complete_tx", Action::Complete),
                ];
                (address, self.must_choose(&actions)?(self.source(count, Type::U32)?))
            }
            ("arrive" | "arrive_drop", [token, address, rest @ ..]) => {
                if space == Space::Cluster && *token != Operand::Name("_") {
                    return Err(self.refuse(
                        "an arrival in `.shared::cluster` gives no token; write `_`".into(),
                    ));
                }
                if !rest.is_empty() && !self.modifiers.contains(&"noComplete") {
                    self.verify_feature("an arrival with a count", 90, 78)?;
                }
                let one = Source::constant(1);
                let given = rest.first().map_or(Ok(one), |given| self.source(given, Type::U32))?;
                let (count, expected_bytes) =
                    if self.take("expect_tx") { (one, given) } else { (given, Source::ZERO) };
                let arrival = Arrival {
                    token: self.destination(token)?,
                    count,
                    expected_bytes,
                    drops: name == "arrive_drop",
                    may_complete: !self.take("noComplete"),
                };
                (address, Action::Arrive(arrival))
            }
            // How long `try_wait` may sleep changes no result.
            ("test_wait" | "try_wait", [to, address, phase, ..]) => {
                let (to, phase) = (self.destination(to)?, self.source(phase, Type::U64)?);
                (address, Action::Test { to, phase, is_parity: self.take("parity") })
            }
            // A token has that count in its lower half.
            ("pending_count", _) => return self.compute(&[Type::U64], Propagation::Bits, copy()),
            _ => return Err(DecodeError::Form),
        };
        let order = MemoryOrder { scope: Scope::Block, acquires: orders, releases: orders };
        let access = Access { order: Some(order), ..self.place_in(space, address)? };
        self.emit_async(Async::Mbarrier(access, action))
    }
}
