// The application signs its users' tokens. Feedline has the same secret, so one token serves both subgraphs.
import { jwtVerify, SignJWT } from "jose";
import { randomBytes } from "node:crypto";

export const secret = process.env.FEEDLINE_JWT_SECRET ?? randomBytes(32).toString("hex");
const key = new TextEncoder().encode(secret);

export const sign = (claims: Record<string, string>) =>
  new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).setExpirationTime("1d").sign(key);

/** Returns the id of the user whom an Authorization header names, if it has a valid token. */
export async function userIdOf(authorization: string | null) {
  const verified = await jwtVerify(authorization?.replace("Bearer ", "") ?? "", key).catch(() => null);
  return verified?.payload.sub;
}
