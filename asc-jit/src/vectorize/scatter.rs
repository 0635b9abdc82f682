//! Stores to addresses that are not consecutive: by shuffles, or lane by lane.

use asc_ir::{Mode, Value};
use smallvec::SmallVec;

use super::groups::Group;
use super::memory::storage_of;
use super::notes::Access;
use super::windows::{self, Loads};
use super::{Pieces, Vectorizer, elem_of};
use crate::lanes::{Address, Cold, Flow, Reg};

impl Vectorizer<'_> {
    pub(super) fn scatter(&mut self, group: &Group) {
        let (pointer, mask) = (group.pointer, self.mask.clone());
        if self.gang().mode == Mode::Lockstep || !self.options.shuffle {
            return self.store_each(group, true);
        }
        let is_known = self.known_lanes(&mask).is_some();
        if !is_known && self.is_in_frame(pointer) && self.store_blended(group).is_some() {
            return self.note_access(pointer, true, Access::Shuffled);
        }
        let whole = |this: &mut Self| match this.patterned_addresses(pointer, false) {
            Some(addresses) => {
                this.note_access(pointer, true, Access::Shuffled);
                let lanes = this.active_addresses(addresses);
                this.store_windows(group, |_, first, count| lanes[first..][..count].to_vec());
            }
            None if is_known && !this.is_full(&mask) => this.store_each(group, true),
            None => {
                this.note_access(pointer, true, Access::LaneByLane);
                let staged = this.stage_unrolled(pointer);
                this.store_windows(group, |this, first, count| {
                    this.lane_addresses(pointer, &staged, first, count)
                });
            }
        };
        if is_known {
            return whole(self);
        }
        let all_on = self.all(&mask);
        self.branch(all_on, Cold::Neither, whole, |this| {
            this.store_each(group, false)
        });
    }

    fn member_pieces(&mut self, group: &Group) -> Vec<(i32, Pieces)> {
        group
            .members
            .iter()
            .map(|&(offset, value)| (offset, self.stored_bits(value)))
            .collect()
    }

    /// Stores to the addresses that `lanes` gives for a first lane and a count.
    fn store_windows(
        &mut self,
        group: &Group,
        mut lanes: impl FnMut(&mut Self, usize, usize) -> Vec<Option<Address>>,
    ) {
        let (ty, members) = (self.ty(group.members[0].1), self.member_pieces(group));
        let count = self.b.lanes_of(elem_of(ty)) as usize;
        for piece in 0..self.piece_count(elem_of(ty)) {
            let lanes = lanes(self, piece * count, count);
            let registers = Vec::from_iter(
                members
                    .iter()
                    .map(|(offset, pieces)| (*offset, pieces[piece])),
            );
            windows::store(&mut self.b, &lanes, ty.bytes() as i32, &registers);
        }
    }

    /// Has the lanes that are off write back what they find, if no two lanes of a register overlap.
    fn store_blended(&mut self, group: &Group) -> Option<()> {
        let (ty, addresses) = (
            self.ty(group.members[0].1),
            self.patterned_addresses(group.pointer, true)?,
        );
        let (count, bytes) = (self.b.lanes_of(elem_of(ty)) as usize, ty.bytes() as i32);
        let are_apart = |lanes: &[Address]| {
            let mut starts = Vec::from_iter(
                lanes
                    .iter()
                    .flat_map(|lane| group.members.iter().map(|member| lane.offset + member.0)),
            );
            starts.sort_unstable();
            starts.windows(2).all(|pair| pair[0] + bytes <= pair[1])
        };
        addresses.chunks(count).all(are_apart).then_some(())?;
        let (new, mask) = (
            self.member_pieces(group),
            self.mask_for(elem_of(ty), &self.mask.clone()),
        );
        let members = &Vec::from_iter(
            group
                .members
                .iter()
                .map(|&(offset, value)| (offset, self.ty(value))),
        );
        for (piece, lanes) in addresses.chunks(count).enumerate() {
            let lanes = &Vec::from_iter(lanes.iter().copied().map(Some));
            let old = Loads {
                lanes,
                gang: lanes,
                members,
            }
            .emit(&mut self.b);
            let blend = |((offset, new), old): (&(i32, Pieces), Reg)| {
                (*offset, self.b.select(mask[piece], new[piece], old))
            };
            let blended = Vec::from_iter(new.iter().zip(old).map(blend));
            windows::store(&mut self.b, lanes, bytes, &blended);
        }
        Some(())
    }

    /// Stores a lane at a time, lowest first.
    pub(super) fn store_each(&mut self, group: &Group, unroll: bool) {
        self.note_access(group.pointer, true, Access::LaneByLane);
        let values: SmallVec<[Value; 5]> = group
            .members
            .iter()
            .map(|member| member.1)
            .chain([group.pointer])
            .collect();
        self.each_lane(&self.mask.clone(), &values, unroll, |this, scalars, _| {
            let address = this.b.address(scalars[group.members.len()]);
            for (&(offset, value), &scalar) in group.members.iter().zip(scalars) {
                this.b
                    .store(storage_of(this.ty(value)), address.plus(offset), scalar);
            }
        });
    }
}
