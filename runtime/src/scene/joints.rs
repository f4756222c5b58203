//! Reads a scene's ropes, hinges and fixed joints.

use super::fields::{Read, Table};
use super::names::Target;
use super::read::Reader;
use crate::Joint;
use crate::limits::{POSITION_M, ROPE_M, STRENGTH};
use crate::spec::Input;

const ENDS: &[&str] = &["from", "to", "strength_n"];

impl Reader<'_> {
    pub(super) fn joints(&mut self, top: &Table<'_>) -> Read<()> {
        for table in top.tables("rope", &[ENDS, &["points", "length_m"]])? {
            let points = table.need("points")?;
            let [from, to] = points.list()?[..] else {
                return Err(points.fault("`points` must be two points, such as [[0, 9, 0], [0, 2, 0]]".to_owned()));
            };
            let rope = Joint::rope([None; 2], from.reals(&POSITION_M)?, to.reals(&POSITION_M)?);
            self.joint(&table, Joint { length_m: table.real("length_m", &ROPE_M)?.map(|own| own as f32), ..rope })?;
        }
        for table in top.tables("hinge", &[ENDS, &["point", "axis", "strength_nm"]])? {
            let [point, axis] = ["point", "axis"].map(|key| table.need(key)?.reals::<3>(&POSITION_M));
            self.joint(&table, Joint::hinge([None; 2], point?, axis?))?;
        }
        for table in top.tables("fixed_joint", &[ENDS, &["point", "strength_nm"]])? {
            self.joint(&table, Joint::fixed([None; 2], table.need("point")?.reals(&POSITION_M)?))?;
        }
        Ok(())
    }

    fn joint(&mut self, table: &Table<'_>, mut joint: Joint) -> Read<()> {
        for (name, field) in joint.names.iter_mut().zip([table.get("from"), Some(table.need("to")?)]) {
            let Some(field) = field else { continue };
            if matches!(self.names.find(&field)?, Target::Piece(1..)) {
                return Err(field.fault(format!("`{}` must be there from the start to have a joint", field.text()?)));
            }
            *name = Some(field.text()?.to_owned());
        }
        joint.strength_n = table.real("strength_n", &STRENGTH)?.map(|own| own as f32);
        joint.strength_nm = table.real("strength_nm", &STRENGTH)?.map(|own| own as f32);
        self.add(table, Input::Joint(Box::new(joint)))
    }
}
