const SECRET_NAMES = [
  /(^|[/.])\.?env(rc)?(\.[^/]*)?$/,
  /\.(pem|key|p12|pfx|jks|keystore|kdbx|tfvars|tfstate)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)$/,
  /(^|\/)(\.npmrc|\.pypirc|\.netrc|\.pgpass|\.htpasswd|\.dev\.vars|kubeconfig|auth\.json)$/,
  /(secret|credential|password|service-?account)[^/]*$/,
  /(^|\/)(\.ssh|\.aws|\.?secrets)\//,
];

/** By name alone: any file, prompt or tool output can hold a secret. */
export function looksSecret(file: string): boolean {
  return SECRET_NAMES.some((pattern) => pattern.test(file.toLowerCase()));
}
