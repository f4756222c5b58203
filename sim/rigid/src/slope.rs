//! What it means for a contact to "point up". Each constant is the least y of the unit normal along which the contact
//! pushes a body, and each is for another decision.

/// A contact *props* a piece, and so keeps it from falling over, unless it presses from further above than this.
pub const PROPPING: f32 = -3.0 * LIFTING;
/// A contact *lifts* a piece, and so takes a share of its weight, from here on. Against something fixed, friction lifts
/// from the negative of this on. The limit is low so that no weight is lost in a wedge or an arch.
pub const LIFTING: f32 = 0.1;
/// A contact *backs* a piece, and so lets it count as calm, from here on. A piece that scrapes down a wall is not
/// backed.
pub const BACKING: f32 = 0.3;
/// A heavy body is *on top* of a light one, which then gets mass scaling, within 60° of straight up.
pub const ON_TOP: f32 = 0.5;
/// Friction can make a contact's force vertical from here on, so the *lever rule* holds for it.
pub const LEVER_RULE: f32 = 0.8;
