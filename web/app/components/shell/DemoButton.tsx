import { config } from "../../config";
import { useSignIn } from "../../useSignIn";
import { ErrorNote } from "../ui/Status";

/** One click to sign in, where the demo community is loaded. */
export function DemoButton() {
  const { signIn, loading, error } = useSignIn();
  const { demo } = config;
  if (!demo) return null;
  return (
    <>
      <button type="button" className="primary" disabled={loading} onClick={() => void signIn(demo)}>
        Try it as the demo user
      </button>
      <ErrorNote error={error} />
    </>
  );
}
