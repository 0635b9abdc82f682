//! Conversions between types, and the shuffles that move lanes.

use cranelift_codegen::ir::{self, InstBuilder, Value, types};

use super::constants::zero;
use super::translator::{Translated, Translator, invalid};
use crate::lanes::{Conversion, Reg};

impl Translator<'_> {
    pub fn convert(&mut self, conversion: Conversion, to: ir::Type, a: Reg) -> Translated {
        let a = self.value(a)?;
        let ins = self.builder.ins();
        Ok(match conversion {
            Conversion::SignExtend => ins.sextend(to, a),
            Conversion::ZeroExtend => ins.uextend(to, a),
            Conversion::Truncate => ins.ireduce(to, a),
            Conversion::IntToFloat => ins.fcvt_from_sint(to, a),
            Conversion::FloatToInt => self.float_to_int(to, a),
            Conversion::FloatToFloat if to == types::F64 => ins.fpromote(to, a),
            Conversion::FloatToFloat => ins.fdemote(to, a),
        })
    }

    /// Saturation is free on AArch64, and one branch that is not taken for an x86 scalar.
    fn float_to_int(&mut self, to: ir::Type, a: Value) -> Value {
        if self.isa.x86 && to.is_vector() {
            self.builder.ins().x86_cvtt2dq(to, a)
        } else {
            self.builder.ins().fcvt_to_sint_sat(to, a)
        }
    }

    pub fn widen(&mut self, conversion: Conversion, source: Reg, high: bool) -> Translated {
        let source = self.value(source)?;
        Ok(match conversion {
            Conversion::SignExtend if high => self.builder.ins().swiden_high(source),
            Conversion::SignExtend => self.builder.ins().swiden_low(source),
            Conversion::ZeroExtend if high => self.builder.ins().uwiden_high(source),
            Conversion::ZeroExtend => self.builder.ins().uwiden_low(source),
            Conversion::IntToFloat => {
                // Only the conversion of a widened low half becomes `cvtdq2pd`.
                let half = self.half_in_low_lanes(source, high);
                let wide = self.builder.ins().swiden_low(half);
                self.builder.ins().fcvt_from_sint(types::F64X2, wide)
            }
            Conversion::FloatToFloat => {
                let half = self.half_in_low_lanes(source, high);
                self.builder.ins().fvpromote_low(half)
            }
            Conversion::Truncate | Conversion::FloatToInt => {
                return invalid(format_args!("widening by {conversion:?}"));
            }
        })
    }

    fn half_in_low_lanes(&mut self, vector: Value, high: bool) -> Value {
        if high {
            self.shuffle(self.type_of(vector), vector, vector, [2, 3, 2, 3])
        } else {
            vector
        }
    }

    pub fn narrow(&mut self, conversion: Conversion, low: Reg, high: Reg) -> Translated {
        let halves = [self.value(low)?, self.value(high)?];
        let [low, high] = match conversion {
            Conversion::Truncate => {
                return Ok(self.shuffle(types::I32X4, halves[0], halves[1], [0, 2, 4, 6]));
            }
            Conversion::FloatToFloat => halves.map(|half| self.builder.ins().fvdemote(half)),
            // Only a conversion that is narrowed beside zeros becomes `cvttpd2dq`.
            Conversion::FloatToInt => halves.map(|half| {
                let wide = self.float_to_int(types::I64X2, half);
                let zeros = zero(&mut self.builder, types::I64X2);
                self.builder.ins().snarrow(wide, zeros)
            }),
            Conversion::SignExtend | Conversion::ZeroExtend | Conversion::IntToFloat => {
                return invalid(format_args!("narrowing by {conversion:?}"));
            }
        };
        Ok(self.shuffle(self.type_of(low), low, high, [0, 1, 4, 5]))
    }

    /// Picks 32-bit lanes: 0 to 3 from `a`, and 4 to 7 from `b`.
    pub fn shuffle(&mut self, ty: ir::Type, a: Value, b: Value, lanes: [u8; 4]) -> Value {
        let bytes = std::array::from_fn(|byte| lanes[byte / 4] * 4 + byte as u8 % 4);
        self.shuffle_bytes(ty, a, b, bytes)
    }

    pub fn shuffle_bytes(&mut self, ty: ir::Type, a: Value, b: Value, bytes: [u8; 16]) -> Value {
        let first = self.bitcast(types::I8X16, a);
        // The patterns for one source need the very same value twice.
        let second = if a == b {
            first
        } else {
            self.bitcast(types::I8X16, b)
        };
        let mask = self.builder.func.dfg.immediates.push(bytes[..].into());
        let shuffled = self.builder.ins().shuffle(first, second, mask);
        self.bitcast(ty, shuffled)
    }
}
