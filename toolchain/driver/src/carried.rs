//! The IR in an object: a byte for the level that it was compiled at, then the module.

use sd8516_ir as ir;
use sd8516_object::Object;
use sd8516_opt::Level;

const LEVELS: [Level; 4] = [Level::O0, Level::O1, Level::Os, Level::O2];

pub fn write(module: &ir::Module, level: Level) -> Vec<u8> {
    let code = LEVELS.iter().position(|&known| known == level).unwrap_or(0);
    [vec![code as u8], ir::binary::write(module)].concat()
}

/// The highest level among `objects`.
pub fn level<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Option<Level> {
    LEVELS
        .get(usize::from(*objects.into_iter().filter_map(|object| object.ir.first()).max()?))
        .copied()
}

pub fn read(object: &Object) -> Result<ir::Module, String> {
    let module = read_unverified(object)?;
    ir::verify(&module).map(|()| module)
}

/// Only its names and signatures can be trusted.
pub fn read_unverified(object: &Object) -> Result<ir::Module, String> {
    ir::binary::read(object.ir.get(1..).unwrap_or_default())
}
