// A real OpenID Connect provider on loopback, which signs in whoever the test names.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';

const CLIENT = { client_id: 'switchback', client_secret: 'a-secret-for-tests' };

export class IdentityProvider {
  /** The account that the next sign-in authenticates as. */
  account = 'first';
  readonly #server = http.createServer();

  async start(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  get #issuer(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get serverEnv(): Record<string, string> {
    return {
      SWITCHBACK_OIDC_ISSUER: this.#issuer,
      SWITCHBACK_OIDC_CLIENT_ID: CLIENT.client_id,
      SWITCHBACK_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    };
  }

  /** Registers Switchback, whose port is known only once it runs. */
  serve(switchbackUrl: string): void {
    const provider = new Provider(this.#issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${switchbackUrl}/api/auth/oidc/callback`] }],
      claims: { openid: ['sub'], profile: ['preferred_username'], email: ['email'] },
      conformIdTokenClaims: false,
      // Its own pages load a font from the internet.
      features: { devInteractions: { enabled: false } },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, preferred_username: `${sub}-user` }) }),
    });
    const callback = provider.callback();
    this.#server.on('request', async (request, response) => {
      if (!request.url?.startsWith('/interaction/')) return callback(request, response);
      const grant = new provider.Grant({ accountId: this.account, clientId: CLIENT.client_id });
      grant.addOIDCScope('openid profile email');
      const result = { login: { accountId: this.account }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    });
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }
}
