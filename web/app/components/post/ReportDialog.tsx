import { useMutation } from "@apollo/client/react";
import { submit } from "../../form";
import { graphql } from "../../generated";
import { useDraft } from "../../useDraft";
import { Dialog } from "../ui/Dialog";
import { ErrorNote } from "../ui/Status";

const Report = graphql(`
  mutation Report($id: ID!, $reason: String!) {
    report(targetId: $id, reason: $reason) {
      changed
    }
  }
`);

/** Reports a user, a post or a group to the application's moderators. */
export function ReportDialog({ id, noun, onClose }: { id: string; noun: string; onClose: () => void }) {
  const [report, { data, loading, error }] = useMutation(Report);
  const { draft, bind, discard } = useDraft(`report of ${id}`, { reason: "" });
  const send = submit(async () => {
    const { data } = await report({ variables: { id, reason: draft.reason } });
    if (data) discard();
  });
  return (
    <Dialog title={`Report this ${noun}`} onClose={onClose}>
      {data ? (
        <>
          <p role="status">Thank you. The moderators have your report.</p>
          <button className="end" autoFocus onClick={onClose}>
            Close
          </button>
        </>
      ) : (
        <form className="stack" onSubmit={send}>
          <label>
            What should the moderators know?
            <textarea {...bind("reason")} dir="auto" required />
          </label>
          <ErrorNote error={error} />
          <div className="row end">
            <button type="button" onClick={onClose}>
              Cancel
            </button>
            <button className="primary" disabled={loading}>
              Send report
            </button>
          </div>
        </form>
      )}
    </Dialog>
  );
}
