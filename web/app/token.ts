import { useSyncExternalStore } from "react";

const key = "feedline.token";

export const getToken = () => localStorage.getItem(key);

export function setToken(token: string | null) {
  if (token === null) localStorage.removeItem(key);
  else localStorage.setItem(key, token);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent("storage", { key }));
}

function subscribe(onChange: () => void) {
  addEventListener("storage", onChange);
  return () => removeEventListener("storage", onChange);
}

/** The signed-in user's token, or null. It follows a sign-in or sign-out in any tab. */
export const useToken = () => useSyncExternalStore(subscribe, getToken);
