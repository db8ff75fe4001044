"""The user database's migrations, oldest first. Their count is its format version."""

from notes_app.storage.database import Migration
from notes_app.storage.migrations import (
    v1_conversations_and_memories,
    v2_typed_sources,
    v3_seen_means_drawn_on,
    v4_files_of_conversations,
    v5_changes_and_findings,
    v6_pinned_conversations,
    v7_drafts_and_credentials,
    v8_proposals_and_jobs,
    v9_described_memories,
    v10_change_remarks,
    v11_web_search,
    v12_kept_answers,
)

MIGRATIONS = [
    Migration("conversations and memories", v1_conversations_and_memories.SCRIPT),
    Migration("typed sources, and remedies", v2_typed_sources.migrate),
    Migration("seen means drawn on", v3_seen_means_drawn_on.migrate),
    Migration("files of conversations", v4_files_of_conversations.SCRIPT),
    Migration("changes and findings", v5_changes_and_findings.SCRIPT),
    Migration("pinned conversations", v6_pinned_conversations.SCRIPT),
    Migration("drafts and credentials", v7_drafts_and_credentials.migrate),
    Migration("proposals and jobs", v8_proposals_and_jobs.migrate),
    Migration("described memories", v9_described_memories.SCRIPT),
    Migration("remarks on changes", v10_change_remarks.SCRIPT),
    Migration("web search", v11_web_search.SCRIPT),
    Migration("kept answers", v12_kept_answers.SCRIPT),
]
