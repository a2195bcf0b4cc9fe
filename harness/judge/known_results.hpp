// What known issues say that a kernel gives, as terms of its inputs.
#pragma once

#include "harness/judge/known_issues.hpp"

namespace intrincheck {

/// The cases that an issue covers.
Term condition_of(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs);

/// The result words that the defect gives there: `actual`, if it leaves a choice and that is among them.
/// Throws UserError if the entry does not fit the program.
Terms wrong_words(const KnownIssue& issue, const Kernel& kernel, const Terms& inputs, const Terms& actual);

/// For each issue, the condition that it explains the results at some of its matches, perhaps with other
/// issues at theirs. A compiler may get one call wrong and fold the next one rightly.
Terms explained_jointly(const IssueList& issues, const Kernel& kernel, const Terms& inputs,
                        const Terms& actual);

}  // namespace intrincheck
