//! The groups of a findings folder, as a summary lists them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::config::{Config, KnownBug};
use crate::model::{Form, Lineage, Standing, Verdict};
use crate::store::{Entry, Origin, Store};
use crate::triage::{Group, Groups, Id, Key, located};

/// A group of records that seem to show one bug. It goes by the first of them that is not known.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    pub id: Id,
    pub target: String,
    pub verdict: Verdict,
    pub signature: String,
    /// On all members, by all campaigns in the folder.
    pub hits: u64,
    pub dir: String,
    pub origin: Origin,
    /// `seed` and `mutations`, if a seed or a mutant has hit it.
    #[serde(flatten)]
    pub lineage: Option<Lineage>,
    /// What our front end says of its case; `None` in a record of format 1.
    pub form: Option<Form>,
    /// The same, where it ranks the finding lower.
    #[serde(skip)]
    pub flaw: Option<Form>,
    pub reduced: bool,
    /// The folder had none of its members before, those that are known aside.
    pub new: bool,
    /// `hlslsmith.toml` lists every member that was hit.
    pub known: bool,
    pub link: Option<String>,
    /// Why its members are together, if it has several.
    pub reason: Option<String>,
    /// The one that it goes by comes first.
    pub members: Vec<Member>,
    #[serde(skip)]
    pub(super) standing: Standing,
}

#[derive(Clone, Debug, Serialize)]
pub struct Member {
    pub id: Id,
    pub signature: String,
    pub known: bool,
    pub link: Option<String>,
    pub hits: u64,
    pub dir: String,
    #[serde(skip)]
    pub(super) key: Key,
}

/// A store, seen in groups and beside a list of known bugs.
pub(crate) struct Listing<'a> {
    pub store: &'a Store,
    config: &'a Config,
    groups: Groups,
    /// The ids that records of more than one group have.
    ambiguous: BTreeSet<&'a Id>,
}

impl<'a> Listing<'a> {
    pub fn new(store: &'a Store, config: &'a Config) -> Listing<'a> {
        let groups = Groups::of(store.entries().map(|entry| &entry.clues));
        let mut heads: BTreeMap<&Id, BTreeSet<&Key>> = BTreeMap::new();
        for entry in store.entries() {
            heads.entry(&entry.finding.id).or_default().insert(groups.head_of(entry.key()));
        }
        let ambiguous = heads.into_iter().filter(|(_, heads)| heads.len() > 1).map(|(id, _)| id).collect();
        Listing { store, config, groups, ambiguous }
    }

    /// The groups with a member among `hit`.
    pub(super) fn list(&self, hit: &BTreeSet<&Key>) -> Vec<Listed> {
        let mut list: Vec<_> = self.groups.all().iter().filter_map(|group| self.listed(group, hit)).collect();
        list.sort_by(|(one, ours), (other, theirs)| {
            (ours.flaw, one, ours.verdict, &ours.signature).cmp(&(
                theirs.flaw,
                other,
                theirs.verdict,
                &theirs.signature,
            ))
        });
        list.into_iter().map(|(_, listed)| listed).collect()
    }

    /// With its kind of target.
    fn listed(&self, group: &Group, hit: &BTreeSet<&Key>) -> Option<(&str, Listed)> {
        let mut entries: Vec<&Entry> = group.members.iter().filter_map(|key| self.store.get(key)).collect();
        let is_hit = |entry: &Entry| hit.contains(entry.key());
        let is_open = |entry: &Entry| self.known(entry).is_none();
        let known = !entries.iter().any(|entry| is_hit(entry) && is_open(entry));
        entries.iter().any(|entry| is_hit(entry)).then_some(())?;
        entries.sort_by_key(|entry| (is_open(entry) == known, entry.finding.flaw()));
        let members: Vec<Member> = entries.iter().map(|entry| self.member(entry)).collect();
        let (Entry { finding, .. }, Member { id, signature, link, dir, .. }) = (entries[0], members[0].clone());
        let origin = group.members.iter().map(|key| self.store.hits(key).1).max()?;
        let listed = Listed {
            id,
            target: finding.target.clone(),
            verdict: finding.verdict,
            signature,
            hits: members.iter().map(|member| member.hits).sum(),
            dir,
            origin,
            lineage: entries.iter().min_by_key(|entry| entry.finding.origin != origin)?.finding.lineage.clone(),
            form: finding.form,
            flaw: finding.flaw(),
            reduced: finding.reduced,
            new: entries.iter().filter(|entry| known || is_open(entry)).all(|entry| self.store.is_new(entry.key())),
            known,
            link,
            reason: group.reason.clone(),
            members,
            standing: finding.standing,
        };
        Some((&finding.kind, listed))
    }

    fn known(&self, Entry { finding, .. }: &Entry) -> Option<&'a KnownBug> {
        self.config.known_bug(&finding.target, &finding.kind, finding.verdict, &finding.spellings())
    }

    /// Where two checks read alike, each goes by its site too.
    fn member(&self, entry: &Entry) -> Member {
        let (Entry { finding, clues, dir, .. }, known) = (entry, self.known(entry));
        let site = clues.site.as_ref().filter(|_| self.ambiguous.contains(&finding.id));
        Member {
            id: if site.is_some() { entry.key().as_id() } else { &finding.id }.clone(),
            signature: site.map_or_else(|| finding.signature.clone(), |site| located(&clues.signature, site)),
            known: known.is_some(),
            link: known.and_then(|bug| bug.link.clone()),
            hits: self.store.hits(entry.key()).0,
            dir: dir.display().to_string(),
            key: entry.key().clone(),
        }
    }

    /// A sentence for each entry in the list of known bugs that matches several of `list`.
    pub(super) fn broad_entries(&self, list: &[Listed]) -> Vec<String> {
        let mut matched: BTreeMap<(&str, &str), BTreeMap<&Id, &str>> = BTreeMap::new();
        for (listed, member) in list.iter().flat_map(|listed| listed.members.iter().map(move |member| (listed, member)))
        {
            if let Some(entry) = self.store.get(&member.key)
                && let Some(bug) = self.known(entry)
            {
                matched.entry((&bug.signature, &entry.finding.kind)).or_default().insert(&listed.id, &member.signature);
            }
        }
        let sentence = |((entry, _), found): ((&str, &str), BTreeMap<&Id, &str>)| {
            let found = Vec::from_iter(found.into_values()).join("`, `");
            format!("the known bug `{entry}` matches several findings; list the one that is meant instead: `{found}`")
        };
        matched.into_iter().filter(|(_, found)| found.len() > 1).map(sentence).collect()
    }
}
