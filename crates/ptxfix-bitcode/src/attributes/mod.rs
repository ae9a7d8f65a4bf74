//! The attributes of functions, calls and variables.

mod arguments;

use rustc_hash::FxHashMap;

use crate::bitstream::{Operands, Record};
use crate::budget::Budget;
use crate::container::Release;
use crate::error::{Error, Result, entry};
use crate::spelling::quoted;
use crate::types::{TypeId, Types};

/// The name of each attribute, in the order of their codes, which start at 1.
const NAMES: &str = "align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin nocapture \
    noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone readonly returned \
    returns_twice signext alignstack ssp sspreq sspstrong sret sanitize_address sanitize_thread sanitize_memory uwtable \
    zeroext builtin cold optnone inalloca nonnull jumptable dereferenceable dereferenceable_or_null convergent safestack \
    argmemonly swiftself swifterror norecurse inaccessiblememonly inaccessiblemem_or_argmemonly allocsize writeonly \
    speculatable strictfp sanitize_hwaddress nocf_check optforfuzzing shadowcallstack speculative_load_hardening immarg \
    willreturn nofree nosync sanitize_memtag preallocated nomerge null_pointer_is_valid noundef byref mustprogress \
    nocallback hot noprofile vscale_range swiftasync nosanitize_coverage elementtype disable_sanitizer_instrumentation \
    nosanitize_bounds allocalign allocptr allockind presplitcoroutine fn_ret_thunk_extern skipprofile memory nofpclass \
    optdebug writable coro_only_destroy_when_complete dead_on_unwind range sanitize_numerical_stability initializes \
    hybrid_patchable sanitize_realtime sanitize_realtime_blocking coro_elide_safe noext nodivergencesource sanitize_type \
    captures dead_on_return sanitize_alloc_token nocreateundeforpoison";

/// What a group's attributes are of. The parameters count from 1.
const OF_FUNCTION: u64 = 0xFFFF_FFFF;
const OF_RESULT: u64 = 0;

/// The attributes of one parameter, of a result or of a function.
#[derive(Default)]
struct Group {
    /// Each attribute, after a space.
    text: String,
    /// An attribute such as `byval` that is stored without its type, which is the parameter's pointee.
    untyped: Option<&'static str>,
    /// For a function's attributes, the `N` of `#N`.
    number: usize,
}

pub(crate) struct Attributes<'a> {
    groups: Vec<Group>,
    /// For each list, the index of the group at each place.
    lists: Vec<FxHashMap<u64, usize>>,
    /// The lines that define each `#N`.
    pub definitions: String,
    budget: &'a Budget,
}

impl<'a> Attributes<'a> {
    pub fn read(
        groups: &[Record],
        lists: &[Record],
        types: &Types,
        release: Release,
        budget: &'a Budget,
    ) -> Result<Self> {
        let mut table = Self {
            groups: Vec::new(),
            lists: vec![FxHashMap::default()],
            definitions: String::new(),
            budget,
        };
        let (mut places, mut count) = (FxHashMap::default(), 0);
        for record in groups {
            let (id, place) = (record.get(0)?, record.get(1)?);
            let mut group = Group::read(record.from(2), place == OF_FUNCTION, types, release)?;
            if place == OF_FUNCTION && !group.text.is_empty() {
                table.definitions += &format!("attributes #{count} = {{{} }}\n", group.text);
                group.number = count;
                count += 1;
            }
            places.insert(id, (place, table.groups.len()));
            table.groups.push(group);
        }
        for record in lists {
            table.lists.push(record.operands.iter().filter_map(|id| places.get(id).copied()).collect());
        }
        Ok(table)
    }

    fn group(&self, list: u64, place: u64) -> Result<Option<&Group>> {
        Ok(entry(&self.lists, list)?.get(&place).map(|&index| &self.groups[index]))
    }

    /// ` #N`, or nothing. The list 0 is empty.
    pub fn of_function(&self, list: u64) -> Result<String> {
        let group = self.group(list, OF_FUNCTION)?.filter(|group| !group.text.is_empty());
        Ok(group.map(|group| format!(" #{}", group.number)).unwrap_or_default())
    }

    pub fn of_result(&self, list: u64) -> Result<&str> {
        self.budget.copy(self.group(list, OF_RESULT)?.map_or("", |group| &group.text))
    }

    /// The type of a parameter or an argument, followed by its attributes.
    pub fn parameter(&self, list: u64, index: usize, ty: TypeId, types: &Types) -> Result<String> {
        let mut text = types.text(ty)?.to_owned();
        if let Some(group) = self.group(list, index as u64 + 1)? {
            text += self.budget.copy(&group.text)?;
            if let Some(name) = group.untyped {
                text += &format!(" {name}({})", types.text(types.pointee(ty)?)?);
            }
        }
        Ok(text)
    }
}

impl Group {
    fn read(mut operands: Operands, is_of_function: bool, types: &Types, release: Release) -> Result<Self> {
        let mut group = Self::default();
        while !operands.is_empty() {
            let text = match operands.next()? {
                0 | 5 => match name(&mut operands)? {
                    name @ ("byval" | "sret" | "inalloca") if !release.is_before(8) => {
                        group.untyped = Some(name);
                        continue;
                    }
                    name => name.to_owned(),
                },
                1 => arguments::with_number(name(&mut operands)?, operands.next()?, is_of_function, release)?,
                3 => string(&mut operands)?,
                4 => format!("{}={}", string(&mut operands)?, string(&mut operands)?),
                6 => format!("{}({})", name(&mut operands)?, types.text(operands.next()?)?),
                7 => {
                    let (name, width) = (name(&mut operands)?, operands.next()?);
                    format!("{name}(i{width} {})", operands.range(width)?)
                }
                8 => {
                    let (name, count, width) = (name(&mut operands)?, operands.next()?, operands.next()?);
                    let ranges = (0..count).map(|_| operands.range(width).map(|range| format!("({range})")));
                    format!("{name}({})", crate::spelling::list(ranges)?)
                }
                kind => return Err(Error::Unknown("kind of attribute", kind)),
            };
            group.text.extend([" ", &text]);
        }
        Ok(group)
    }
}

fn name(operands: &mut Operands) -> Result<&'static str> {
    let code = operands.next()?;
    let index = usize::try_from(code.wrapping_sub(1)).ok();
    index.and_then(|index| NAMES.split(' ').nth(index)).ok_or(Error::Unknown("attribute", code))
}

/// Reads a string that ends with a 0.
fn string(operands: &mut Operands) -> Result<String> {
    let length = operands.0.iter().take_while(|&&byte| byte != 0).count();
    let text = quoted(&operands.take(length as u64)?.bytes());
    operands.next().map(|_end| text)
}
